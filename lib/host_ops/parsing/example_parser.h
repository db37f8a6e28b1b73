// What the six ops that parse tf.train.Example and SequenceExample do. They differ in how their
// keys arrive and in the results that they have, which the names in their definitions tell.
#ifndef KEEN_LIB_HOST_OPS_PARSING_EXAMPLE_PARSER_H_
#define KEEN_LIB_HOST_OPS_PARSING_EXAMPLE_PARSER_H_

namespace keen {
class HostCall;
class ShapeContext;
}  // namespace keen

namespace keen::host_ops {

struct ExampleForm {
  int lowest_rank;  // of the input `serialized`
  int highest_rank;
  bool is_sequence;
};

void ParseExamples(const ExampleForm& form, HostCall& call);
void StateExampleShapes(const ExampleForm& form, ShapeContext& op);

}  // namespace keen::host_ops

#endif  // KEEN_LIB_HOST_OPS_PARSING_EXAMPLE_PARSER_H_
