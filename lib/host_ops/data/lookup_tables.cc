// Hash tables from keys to values, which preprocessing uses for its vocabularies.
#include <map>
#include <shared_mutex>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "lib/host_ops/families.h"
#include "lib/host_ops/io/files.h"
#include "lib/host_ops/string_call.h"
#include "lib/runtime/context/context.h"
#include "lib/support/crc32c.h"
#include "lib/support/elements.h"
#include "lib/support/file.h"
#include "lib/support/mutex.h"
#include "lib/support/system_limits.h"

namespace keen::host_ops {
namespace {

constexpr DTypeSet kKeyTypes = kIndexTypes | DType::kString;
constexpr DTypeSet kValueTypes = kKeyTypes | DType::kF32 | DType::kF64 | DType::kBool;
// Columns of a text file that stand for something else.
constexpr int64_t kLineNumber = -1;
constexpr int64_t kWholeLine = -2;

using Row = absl::InlinedVector<std::string, 1>;  // the bytes of a value's elements
using Rows = absl::flat_hash_map<std::string, Row>;

struct Table : HostObject {
  DType key_dtype = DType::kInvalid;
  TensorType value_type;
  bool is_mutable = false;

  std::shared_mutex mutex;
  bool is_filled = false;  // A table that is not mutable is filled once.
  Rows rows;
};

struct NamedTables : ContextState {
  Mutex mutex;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Table>> tables;
};

void MakeTable(HostCall& call) {
  const Signature& signature = call.signature;
  const auto has = [&](const char* attr) { return signature.op->FindAttr(attr) != kNoAttr; };
  const auto made = std::make_shared<Table>();
  made->key_dtype = signature.attr<DType>("key_dtype");
  made->value_type.dtype = signature.attr<DType>("value_dtype");
  if (has("value_shape"))
    made->value_type.shape = signature.attr<PartialShape>("value_shape").sizes;
  RequireOk(CheckType(made->value_type));
  made->is_mutable = absl::StrContains(signature.op->name, "Mutable");
  std::shared_ptr<Table> table = made;
  if (has("shared_name") && !signature.attr<std::string>("shared_name").empty()) {
    auto& named = call.context().state<NamedTables>();
    const auto& name = signature.attr<std::string>("shared_name");
    const std::scoped_lock lock(named.mutex);
    table = named.tables.try_emplace({signature.attr<std::string>("container"), name}, made)
                .first->second;
    Require(table->key_dtype == made->key_dtype && table->value_type == made->value_type &&
                table->is_mutable == made->is_mutable,
            "table \"", name, "\" is of another kind, from ", table->key_dtype, " to ",
            table->value_type);
  }
  call.Return({{DType::kResource, {}}, Buffer::Hold(table)});
}

Table& TableOf(const HostCall& call) {
  auto* table = dynamic_cast<Table*>(Input(call, 0).buffer->object().get());
  Require(table != nullptr, "table_handle is not the handle of a table");
  return *table;
}

void RequireDTypes(const Table& table, DType key, DType value) {
  Require(key == table.key_dtype && value == table.value_type.dtype, "the table is from ",
          table.key_dtype, " to ", table.value_type.dtype, ", not from ", key, " to ", value);
}

void RequireMutable(const Table& table) {
  if (!table.is_mutable) ops::Fail(absl::StatusCode::kUnimplemented, "the table is not mutable");
}

Dims ShapeOfValues(const Table& table, Dims keys) {
  keys.insert(keys.end(), table.value_type.shape.begin(), table.value_type.shape.end());
  return keys;
}

void AddRow(const Table& table, absl::string_view key, Row row, Rows& rows) {
  const auto [entry, is_new] = rows.try_emplace(key, row);
  if (!table.is_mutable && entry->second != row)
    ops::Fail(absl::StatusCode::kFailedPrecondition, "a key is given twice, with different values");
  entry->second = std::move(row);
}

Rows RowsOf(const HostCall& call, const Table& table) {
  const HostTensor keys = Input(call, 1);
  const HostTensor values = Input(call, 2);
  RequireDTypes(table, keys.type.dtype, values.type.dtype);
  const Dims shape = ShapeOfValues(table, keys.type.shape);
  Require(values.type.shape == shape, "values has shape ", values.type.shape, "; expected ", shape);
  Rows rows;
  const int64_t width = table.value_type.element_count();
  for (int64_t i = 0; i < keys.type.element_count(); ++i) {
    Row row(width);
    for (int64_t j = 0; j < width; ++j) row[j] = std::string(ElementAt(values, i * width + j));
    AddRow(table, ElementAt(keys, i), std::move(row), rows);
  }
  return rows;
}

void Fill(Table& table, Rows rows) {
  const std::scoped_lock lock(table.mutex);
  if (table.is_filled && !table.is_mutable && rows != table.rows)
    ops::Fail(absl::StatusCode::kFailedPrecondition,
              "the table has been filled already, with other entries");
  table.rows = std::move(rows);
  table.is_filled = true;
}

void Import(HostCall& call) {
  Table& table = TableOf(call);
  Fill(table, RowsOf(call, table));
}

void Insert(HostCall& call) {
  Table& table = TableOf(call);
  RequireMutable(table);
  Rows rows = RowsOf(call, table);
  const std::scoped_lock lock(table.mutex);
  for (auto& [key, row] : rows) table.rows[key] = std::move(row);
}

void Remove(HostCall& call) {
  Table& table = TableOf(call);
  const HostTensor keys = Input(call, 1);
  RequireMutable(table);
  RequireDTypes(table, keys.type.dtype, table.value_type.dtype);
  const std::scoped_lock lock(table.mutex);
  for (int64_t i = 0; i < keys.type.element_count(); ++i) table.rows.erase(ElementAt(keys, i));
}

std::shared_lock<std::shared_mutex> LockToRead(Table& table) {
  std::shared_lock lock(table.mutex);
  if (!table.is_filled && !table.is_mutable)
    ops::Fail(absl::StatusCode::kFailedPrecondition, "the table has not been initialised");
  return lock;
}

void Find(HostCall& call) {
  Table& table = TableOf(call);
  const HostTensor keys = Input(call, 1);
  const HostTensor defaults = Input(call, 2);
  RequireDTypes(table, keys.type.dtype, defaults.type.dtype);
  const Dims shape = ShapeOfValues(table, keys.type.shape);
  const bool is_for_each = defaults.type.shape == shape;
  Require(is_for_each || defaults.type == table.value_type, "default_value has shape ",
          defaults.type.shape, "; expected ", table.value_type.shape, " or ", shape);
  const HostTensor values = Allocate(defaults.type.dtype, shape);
  const int64_t width = table.value_type.element_count();
  const auto lock = LockToRead(table);
  for (int64_t i = 0; i < keys.type.element_count(); ++i) {
    const auto found = table.rows.find(ElementAt(keys, i));
    for (int64_t j = 0; j < width; ++j) {
      SetElement(values, i * width + j,
                 found != table.rows.end()
                     ? found->second[j]
                     : ElementAt(defaults, (is_for_each ? i * width : 0) + j));
    }
  }
  call.Return(values);
}

// In the order of the keys' bytes, so that a checkpoint is the same in every run.
void Export(HostCall& call) {
  Table& table = TableOf(call);
  RequireDTypes(table, call.signature.output_dtypes[0], call.signature.output_dtypes[1]);
  const auto lock = LockToRead(table);
  const HostTensor keys = Allocate(table.key_dtype, {std::ssize(table.rows)});
  const HostTensor values = Allocate(table.value_type.dtype, ShapeOfValues(table, keys.type.shape));
  int64_t key_count = 0;
  int64_t value_count = 0;
  for (const auto& [key, row] : std::map(table.rows.begin(), table.rows.end())) {
    SetElement(keys, key_count++, key);
    for (const std::string& element : row) SetElement(values, value_count++, element);
  }
  call.Return(keys);
  call.Return(values);
}

void Size(HostCall& call) {
  Table& table = TableOf(call);
  const std::shared_lock lock(table.mutex);
  call.Return(Unwrap(HostTensor::FromValues<int64_t>({DType::kI64, {}}, {std::ssize(table.rows)})));
}

// The bytes of the element that `text` spells, or nothing.
std::optional<std::string> ParseElement(DType dtype, absl::string_view text, int64_t offset) {
  const auto bytes = [](auto number) { return std::string(BytesOf(number)); };
  if (dtype == DType::kString) return std::string(text);
  if (float number = 0; dtype == DType::kF32 && absl::SimpleAtof(text, &number))
    return bytes(number);
  if (double number = 0; dtype == DType::kF64 && absl::SimpleAtod(text, &number))
    return bytes(number);
  if (int64_t number = 0; dtype == DType::kI64 && absl::SimpleAtoi(text, &number))
    return bytes(static_cast<uint64_t>(number) + offset);
  if (int32_t number = 0; dtype == DType::kI32 && absl::SimpleAtoi(text, &number))
    return bytes(static_cast<uint32_t>(number) + static_cast<uint32_t>(offset));
  return std::nullopt;
}

void ImportText(HostCall& call) {
  Table& table = TableOf(call);
  const Signature& signature = call.signature;
  const auto& delimiter = signature.attr<std::string>("delimiter");
  const auto wanted = signature.attr<int64_t>("vocab_size");
  Require(delimiter.size() == 1, "delimiter is \"", delimiter, "\"; expected one character");
  Require(table.value_type.rank() == 0, "the table's values are ", table.value_type,
          "; expected scalars");
  const std::string path = LocalPath(call, StringInput(call, 1));
  const std::string text =
      absl::StrReplaceAll(Unwrap(ReadWholeFile(path, MachineMemoryBytes() / 8)), {{"\r", ""}});
  Rows rows;
  int64_t number = 0;
  for (absl::string_view line : absl::StrSplit(absl::StripSuffix(text, "\n"), '\n')) {
    if (number == wanted || text.empty()) break;
    const std::vector<absl::string_view> columns = absl::StrSplit(line, delimiter[0]);
    const auto element = [&](DType dtype, const char* attr) {
      const auto column = signature.attr<int64_t>(attr);
      Require(!line.empty() && column < std::ssize(columns), "line ", number + 1, " of ", path,
              " lacks a column");
      const std::string field = column == kLineNumber
                                    ? absl::StrCat(number)
                                    : std::string(column == kWholeLine ? line : columns[column]);
      std::optional<std::string> bytes =
          ParseElement(dtype, field, signature.attr<int64_t>("offset"));
      Require(bytes.has_value(), "line ", number + 1, " of ", path, " has \"", field,
              "\"; expected ", dtype);
      return bytes.value_or("");
    };
    AddRow(table, element(table.key_dtype, "key_index"),
           {element(table.value_type.dtype, "value_index")}, rows);
    ++number;
  }
  Require(number >= wanted, "vocab_size is ", wanted, ", but ", path, " has ", number, " lines");
  Fill(table, std::move(rows));
}

void DefineMakers(OpRegistry& registry) {
  for (const std::string kind : {"HashTable", "MutableHashTable", "MutableHashTableOfTensors"}) {
    OpDefBuilder named = registry.Define(kind + "V2");
    named.Attr("container", std::string())
        .Attr("shared_name", std::string())
        .Attr("use_node_name_sharing", false);
    for (OpDefBuilder op : {named, registry.Define("Anonymous" + kind)}) {
      op.Type("key_dtype").Lacks("key_dtype", DTypeSet::All() - kKeyTypes);
      op.Type("value_dtype").Lacks("value_dtype", DTypeSet::All() - kValueTypes);
      if (kind.ends_with("Tensors")) op.Attr("value_shape", PartialShape{.has_rank = true});
      op.Output("table_handle: resource")
          .Stateful()
          .WithoutEffects()
          .NoGradient()
          .RunOnHost(Checked(MakeTable));
    }
  }
}

}  // namespace
}  // namespace keen::host_ops

namespace keen {

void DefineLookupTableOps(OpRegistry& registry) {
  using namespace host_ops;
  DefineMakers(registry);
  const auto define = [&](absl::string_view name) {
    return registry.Define(name).Input("table_handle: resource").Stateful().NoGradient();
  };
  const auto with_keys = [&](absl::string_view name) {
    return define(name).Type("Tin").Input("keys: Tin");
  };
  with_keys("LookupTableFindV2")
      .Type("Tout")
      .Input("default_value: Tout")
      .Output("values: Tout")
      .WithoutEffects()
      .RunOnHost(Checked(Find));
  with_keys("LookupTableImportV2").Type("Tout").Input("values: Tout").RunOnHost(Checked(Import));
  with_keys("LookupTableInsertV2").Type("Tout").Input("values: Tout").RunOnHost(Checked(Insert));
  with_keys("LookupTableRemoveV2").RunOnHost(Checked(Remove));
  define("LookupTableSizeV2").Output("size: i64").WithoutEffects().RunOnHost(Checked(Size));
  define("LookupTableExportV2")
      .Type("Tkeys")
      .Type("Tvalues")
      .Output("keys: Tkeys")
      .Output("values: Tvalues")
      .WithoutEffects()
      .RunOnHost(Checked(Export));
  define("InitializeTableV2")
      .Type("Tkey")
      .Type("Tval")
      .Input("keys: Tkey")
      .Input("values: Tval")
      .RunOnHost(Checked(Import));
  define("InitializeTableFromTextFileV2")
      .Attr({.name = "key_index", .minimum = kWholeLine})
      .Attr({.name = "value_index", .minimum = kWholeLine})
      .Attr({.name = "vocab_size", .default_value = int64_t{-1}, .minimum = -1})
      .Attr("delimiter", std::string("\t"))
      .Attr("offset", int64_t{0})
      .Input("filename: string")
      .RunOnHost(Checked(ImportText));
}

}  // namespace keen
