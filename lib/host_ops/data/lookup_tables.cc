// The ops on tables from keys to values, which preprocessing uses for its vocabularies. Most have
// two forms: the handle of "V2" is a resource, and the older one's is a container and a name.
#include <map>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/host_ops/data/table.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/files.h"
#include "lib/host_ops/string_call.h"
#include "lib/host_ops/strings/numbers.h"
#include "lib/ops/shapes/shape_context.h"
#include "lib/runtime/context/context.h"
#include "lib/support/file.h"
#include "lib/support/mutex.h"
#include "lib/support/system_limits.h"

namespace keen::host_ops {
namespace {

constexpr DTypeSet kKeyTypes = kIndexTypes | DType::kString;
constexpr DTypeSet kValueTypes = kKeyTypes | DType::kF16 | DType::kF32 | DType::kF64 | DType::kBool;
// Columns of a text file that stand for something else.
constexpr int64_t kLineNumber = -1;
constexpr int64_t kWholeLine = -2;

enum class Kind : uint8_t { kConstant, kMutable, kDense };

struct NamedTables : ContextState {
  struct Entry {
    Kind kind;
    std::shared_ptr<Table> table;
  };

  Mutex mutex;
  std::map<std::pair<std::string, std::string>, Entry> tables;
};

std::string TextAttr(const Signature& op, absl::string_view name) {
  return op.op->FindAttr(name) == kNoAttr ? "" : op.attr<std::string>(name);
}

PartialShape ValueShape(const Signature& op) {
  return op.op->FindAttr("value_shape") == kNoAttr ? OfRank(0)
                                                   : op.attr<PartialShape>("value_shape");
}

std::shared_ptr<Table> NewTable(const HostCall& call, Kind kind, const TensorType& value_type) {
  const Signature& op = call.signature;
  if (kind != Kind::kDense)
    return NewHashTable(op.attr<DType>("key_dtype"), value_type, kind == Kind::kMutable);
  return NewDenseTable(
      {Input(call, 0), call.inputs.size() > 1 ? std::optional(Input(call, 1)) : std::nullopt,
       value_type, op.attr<int64_t>("initial_num_buckets"), op.attr<float>("max_load_factor")});
}

void MakeTable(HostCall& call, Kind kind) {
  const Signature& op = call.signature;
  const TensorType value_type{op.attr<DType>("value_dtype"), ValueShape(op).sizes};
  RequireOk(CheckType(value_type));
  const bool gives_name = op.output_dtypes[0] == DType::kString;
  std::string container = TextAttr(op, "container");
  std::string name = TextAttr(op, "shared_name");
  if (container.empty()) container = "localhost";
  if (name.empty() && gives_name) name = absl::StrCat("_", call.site.node);
  if (name.empty())
    return call.Return({{DType::kResource, {}}, Buffer::Hold(NewTable(call, kind, value_type))});

  auto& named = call.context().state<NamedTables>();
  const std::scoped_lock lock(named.mutex);
  auto found = named.tables.find({container, name});
  if (found == named.tables.end())
    found =
        named.tables.insert({{container, name}, {kind, NewTable(call, kind, value_type)}}).first;
  const std::shared_ptr<Table>& table = found->second.table;
  Require(found->second.kind == kind && table->key_type().dtype == op.attr<DType>("key_dtype") &&
              table->value_type() == value_type,
          "table \"", name, "\" is of another kind, from ", table->key_type(), " to ",
          table->value_type());
  if (gives_name)
    return ReturnStrings(call, {2}, [&](int64_t i) { return i == 0 ? container : name; });
  call.Return({{DType::kResource, {}}, Buffer::Hold(table)});
}

Table& TableOf(const HostCall& call) {
  const HostTensor handle = Input(call, 0);
  if (handle.type.dtype == DType::kResource) {
    auto* table = dynamic_cast<Table*>(handle.buffer->object().get());
    Require(table != nullptr, "table_handle is not the handle of a table");
    return *table;
  }
  Require(handle.type.element_count() == 2, "table_handle is ", handle.type,
          "; expected a container and a name");
  auto& named = call.context().state<NamedTables>();
  const std::scoped_lock lock(named.mutex);
  const auto found =
      named.tables.find({std::string(StringAt(handle, 0)), std::string(StringAt(handle, 1))});
  if (found == named.tables.end())
    ops::Fail(absl::StatusCode::kNotFound, "there is no table \"", StringAt(handle, 1), "\"");
  return *found->second.table;
}

Table& TableOf(const HostCall& call, DType key, DType value) {
  Table& table = TableOf(call);
  Require(key == table.key_type().dtype && value == table.value_type().dtype, "the table is from ",
          table.key_type().dtype, " to ", table.value_type().dtype, ", not from ", key, " to ",
          value);
  return table;
}

void Import(HostCall& call) {
  const HostTensor keys = Input(call, 1);
  const HostTensor values = Input(call, 2);
  Table& table = TableOf(call, keys.type.dtype, values.type.dtype);
  const std::scoped_lock lock(table.mutex());
  table.Import(keys, values);
}

void Insert(HostCall& call) {
  const HostTensor keys = Input(call, 1);
  const HostTensor values = Input(call, 2);
  Table& table = TableOf(call, keys.type.dtype, values.type.dtype);
  const Dims shape = table.ShapeOfValues(keys.type.shape);
  Require(values.type.shape == shape, "values has shape ", values.type.shape, "; expected ", shape);
  const std::scoped_lock lock(table.mutex());
  table.Insert(keys, values);
}

void Remove(HostCall& call) {
  const HostTensor keys = Input(call, 1);
  Table& table = TableOf(call, keys.type.dtype, TableOf(call).value_type().dtype);
  table.ShapeOfValues(keys.type.shape);
  const std::scoped_lock lock(table.mutex());
  table.Remove(keys);
}

void Find(HostCall& call) {
  const HostTensor keys = Input(call, 1);
  const HostTensor defaults = Input(call, 2);
  Table& table = TableOf(call, keys.type.dtype, defaults.type.dtype);
  const Dims shape = table.ShapeOfValues(keys.type.shape);
  Require(defaults.type.shape == shape || defaults.type == table.value_type(),
          "default_value has shape ", defaults.type.shape, "; expected ", table.value_type().shape,
          " or ", shape);
  const HostTensor values = Allocate(defaults.type.dtype, shape);
  const std::shared_lock lock(table.mutex());
  table.Find(keys, defaults, values);
  call.Return(values);
}

void Export(HostCall& call) {
  Table& table = TableOf(call, call.signature.output_dtypes[0], call.signature.output_dtypes[1]);
  const std::shared_lock lock(table.mutex());
  const auto [keys, values] = table.Export();
  call.Return(keys);
  call.Return(values);
}

void CountKeys(HostCall& call) {
  Table& table = TableOf(call);
  const std::shared_lock lock(table.mutex());
  call.Return(Unwrap(HostTensor::FromValues<int64_t>({DType::kI64, {}}, {table.size()})));
}

// `offset` is added to an integer.
bool ParseElement(absl::string_view text, int64_t offset, const HostTensor& tensor, int64_t index) {
  const DType dtype = tensor.type.dtype;
  if (dtype == DType::kString) {
    SetString(tensor, index, text);
    return true;
  }
  if (dtype == DType::kBool || dtype == DType::kF16 || !ParseNumber(text, tensor, index))
    return false;
  if (dtype == DType::kI64) tensor.data<uint64_t>()[index] += offset;
  if (dtype == DType::kI32) tensor.data<uint32_t>()[index] += static_cast<uint32_t>(offset);
  return true;
}

void ImportText(HostCall& call) {
  Table& table = TableOf(call);
  const Signature& op = call.signature;
  const auto& delimiter = op.attr<std::string>("delimiter");
  const auto wanted = op.attr<int64_t>("vocab_size");
  const auto offset = op.attr<int64_t>("offset");
  Require(delimiter.size() == 1, "delimiter is \"", delimiter, "\"; expected one character");
  Require(table.value_type().rank() == 0, "the table's values are ", table.value_type(),
          "; expected scalars");
  const std::string path = LocalPath(call, StringInput(call, 1));
  const std::string text =
      absl::StrReplaceAll(Unwrap(ReadWholeFile(path, MachineMemoryBytes() / 8)), {{"\r", ""}});
  std::vector<absl::string_view> lines;
  if (!text.empty()) lines = absl::StrSplit(absl::StripSuffix(text, "\n"), '\n');
  Require(std::ssize(lines) >= wanted, "vocab_size is ", wanted, ", but ", path, " has ",
          lines.size(), " lines");
  if (wanted >= 0) lines.resize(wanted);
  const auto read_column = [&](DType dtype, int64_t column) {
    HostTensor elements = Allocate(dtype, {std::ssize(lines)});
    for (int64_t i = 0; i < std::ssize(lines); ++i) {
      std::vector<absl::string_view> columns;
      if (column >= 0) columns = absl::StrSplit(lines[i], delimiter[0]);
      Require(!lines[i].empty() && column < std::ssize(columns), "line ", i + 1, " of ", path,
              " lacks a column");
      const std::string field =
          column == kLineNumber ? absl::StrCat(i)
                                : std::string(column == kWholeLine ? lines[i] : columns[column]);
      Require(ParseElement(field, offset, elements, i), "line ", i + 1, " of ", path, " has \"",
              field, "\"; expected ", dtype);
    }
    return elements;
  };
  const HostTensor keys = read_column(table.key_type().dtype, op.attr<int64_t>("key_index"));
  const HostTensor values = read_column(table.value_type().dtype, op.attr<int64_t>("value_index"));
  const std::scoped_lock lock(table.mutex());
  table.Import(keys, values);
}

// The handle holds the types of a key and of a value.
void StateTableShapes(ShapeContext& op) {
  op.Return(OfRank(0)).contents = {
      {op.attr<DType>("key_dtype"), op.inputs().empty() ? OfRank(0) : op.shape(0)},
      {op.attr<DType>("value_dtype"), ValueShape(op.signature())}};
}

void StateFoundShapes(ShapeContext& op) {
  const Size batch_rank = op.rank(1) - RankOf(op.held_shape(0, 0));
  if (batch_rank.value_or(-1) >= 0)
    op.Return(Concatenated({Subshape(op.shape(1), 0, *batch_rank), op.held_shape(0, 1)}));
}

void DefineMakers(OpRegistry& registry, const std::string& name, Kind kind) {
  for (const std::string& form : {name, name + "V2", "Anonymous" + name}) {
    OpDefBuilder op = registry.Define(form);
    if (!form.starts_with("Anonymous")) {
      op.Attr("container", std::string())
          .Attr("shared_name", std::string())
          .Attr("use_node_name_sharing", false);
    }
    op.Type("key_dtype").Lacks("key_dtype", DTypeSet::All() - kKeyTypes);
    op.Type("value_dtype").Lacks("value_dtype", DTypeSet::All() - kValueTypes);
    if (kind == Kind::kDense || name.ends_with("Tensors")) op.Attr("value_shape", OfRank(0));
    if (kind == Kind::kDense) {
      op.Attr("initial_num_buckets", int64_t{1} << 17)
          .Attr("max_load_factor", 0.8F)
          .Input("empty_key: key_dtype");
      if (form != name) op.Input("deleted_key: key_dtype");
    }
    if (form == name) {
      op.Output("table_handle: string [2]");
    } else {
      op.Output("table_handle: resource").Shapes(StateTableShapes);
    }
    op.Stateful().WithoutEffects().NoGradient().RunOnHost(
        Checked([kind](HostCall& call) { MakeTable(call, kind); }));
  }
}

void DefineUsers(OpRegistry& registry, bool is_v2) {
  const auto define = [&](absl::string_view name) {
    return registry.Define(absl::StrCat(name, is_v2 ? "V2" : ""))
        .Input(is_v2 ? "table_handle: resource" : "table_handle: string")
        .Stateful()
        .NoGradient();
  };
  const auto with_keys = [&](absl::string_view name) {
    return define(name).Type("Tin").Input("keys: Tin");
  };
  with_keys("LookupTableFind")
      .Type("Tout")
      .Input("default_value: Tout")
      .Output("values: Tout")
      .WithoutEffects()
      .Shapes(StateFoundShapes)
      .RunOnHost(Checked(Find));
  with_keys("LookupTableImport").Type("Tout").Input("values: Tout").RunOnHost(Checked(Import));
  with_keys("LookupTableInsert").Type("Tout").Input("values: Tout").RunOnHost(Checked(Insert));
  if (is_v2) with_keys("LookupTableRemove").RunOnHost(Checked(Remove));
  define("LookupTableSize").Output("size: i64 []").WithoutEffects().RunOnHost(Checked(CountKeys));
  define("LookupTableExport")
      .Type("Tkeys")
      .Type("Tvalues")
      .Output(is_v2 ? "keys: Tkeys [...]" : "keys: Tkeys [?]")
      .Output("values: Tvalues")
      .WithoutEffects()
      .RunOnHost(Checked(Export));
  define("InitializeTable")
      .Type("Tkey")
      .Type("Tval")
      .Input("keys: Tkey")
      .Input("values: Tval")
      .RunOnHost(Checked(Import));
  define("InitializeTableFromTextFile")
      .Attr({.name = "key_index", .minimum = kWholeLine})
      .Attr({.name = "value_index", .minimum = kWholeLine})
      .Attr({.name = "vocab_size", .default_value = int64_t{-1}, .minimum = -1})
      .Attr("delimiter", std::string("\t"))
      .Attr("offset", int64_t{0})
      .Input("filename: string")
      .RunOnHost(Checked(ImportText));
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineLookupTableOps(OpRegistry& registry) {
  using namespace host_ops;
  DefineMakers(registry, "HashTable", Kind::kConstant);
  DefineMakers(registry, "MutableHashTable", Kind::kMutable);
  DefineMakers(registry, "MutableHashTableOfTensors", Kind::kMutable);
  DefineMakers(registry, "MutableDenseHashTable", Kind::kDense);
  for (const bool is_v2 : {false, true}) DefineUsers(registry, is_v2);
}

}  // namespace keen
