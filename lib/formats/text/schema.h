// Keen's messages as protobuf's text parser needs to see them. They are described in a pool of
// their own, which is made on first use and which the host's messages never meet.
#ifndef KEEN_LIB_FORMATS_TEXT_SCHEMA_H_
#define KEEN_LIB_FORMATS_TEXT_SCHEMA_H_

#include <string>

#include "google/protobuf/message.h"

namespace keen {

// An empty message with reflection, whose bytes are those of the message of that full name. Null if
// that one is never read as text.
const google::protobuf::Message* TextPrototype(const std::string& name);

}  // namespace keen

#endif  // KEEN_LIB_FORMATS_TEXT_SCHEMA_H_
