// Files that other tools wrote, and damaged ones. record.py writes those in Inputs/.
#include "unittests/formats/tensor_files/testing.h"

namespace keen {
namespace {

using namespace std::string_literals;
using testing::Key;
using testing::Pair;

std::string BytesOf(const Tensor& tensor) {
  const std::shared_ptr<TF_Tensor> host(Checked(TFE_TensorHandleResolve, tensor.handle()),
                                        TF_DeleteTensor);
  if (tensor.dtype() != TF_STRING)
    return {static_cast<char*>(TF_TensorData(host.get())), TF_TensorByteSize(host.get())};
  std::string joined;
  const auto* cells = static_cast<TF_TString*>(TF_TensorData(host.get()));
  for (int64_t i = 0; i < TF_TensorElementCount(host.get()); ++i)
    joined.append(TF_StringGetDataPointer(cells + i), TF_StringGetSize(cells + i)) += "|";
  return joined;
}

void ExpectRecordedValues(const Tensor& tensor, TF_DataType dtype) {
  EXPECT_EQ(tensor.dtype(), dtype);
  EXPECT_THAT(tensor.shape(), ElementsAre(2, 3));
  EXPECT_THAT(Cast(tensor, TF_FLOAT).values(), ElementsAre(0, 1, 2, 3, 4, 5)) << dtype;
}

std::string Entry(const std::string& dtype, const std::string& shape, const std::string& offsets) {
  return R"({"dtype":")" + dtype + R"(","shape":[)" + shape + R"(],"data_offsets":[)" + offsets +
         "]}";
}

TEST_F(TensorFiles, SafetensorsOfEachDtype) {
  const NamedTensors tensors = LoadTensors(KEEN_INPUTS "dtypes.safetensors");
  const std::map<std::string, TF_DataType> dtypes = {
      {"uint8", TF_UINT8},        {"int8", TF_INT8},     {"uint16", TF_UINT16},
      {"int16", TF_INT16},        {"uint32", TF_UINT32}, {"int32", TF_INT32},
      {"uint64", TF_UINT64},      {"int64", TF_INT64},   {"float16", TF_HALF},
      {"bfloat16", TF_BFLOAT16},  {"float32", TF_FLOAT}, {"float64", TF_DOUBLE},
      {"complex64", TF_COMPLEX64}};
  for (const auto& [name, dtype] : dtypes) ExpectRecordedValues(tensors.at(name), dtype);
  EXPECT_THAT(tensors.at("bool").values<bool>(), ElementsAre(0, 1, 1, 1, 1, 1));
  EXPECT_EQ(tensors.at("float8_e5m2").dtype(), TF_FLOAT8_E5M2);
  EXPECT_EQ(tensors.at("float8_e4m3fn").dtype(), TF_FLOAT8_E4M3FN);
  EXPECT_EQ(BytesOf(tensors.at("float8_e4m3fn")), "\0\x38\x40\x44\x48\x4a"s);
}

TEST_F(TensorFiles, SafetensorsOfEachForm) {
  const TensorFile file(KEEN_INPUTS "forms.safetensors");
  EXPECT_THAT(file.names(), ElementsAre("empty", "größe \"1\"/x", "lacking", "scalar"));
  EXPECT_THAT(file.metadata(), ElementsAre(Pair("format", "pt"), Pair("note", "a\nb")));
  EXPECT_THAT(file.Read("empty").shape(), ElementsAre(0, 3));
  EXPECT_EQ(file.Read("scalar").rank(), 0);
  EXPECT_EQ(file.Read("scalar").item(), 0.5);
  EXPECT_THAT([&] { file.Read("lacking"); },
              Fails(TF_UNIMPLEMENTED, R"("lacking": has the dtype "F8_E8M0", which Keen lacks)"));
  EXPECT_THAT([&] { file.Read("x"); }, Fails(TF_NOT_FOUND, R"(no tensor "x"; it has "empty", )"));
}

TEST_F(TensorFiles, SafetensorsWithoutPaddingOrOrder) {
  constexpr int kCount = 1 << 14;
  const std::vector<float> floats(kCount, 1.5);
  const std::string header = R"( {"a":)" + Entry("F32", "16384", "2,65538") +
                             R"(,"__metadata__":null,"b":)" + Entry("BOOL", "2", "0,2") + "}";
  const std::string data =
      "\0\7"s + std::string(reinterpret_cast<const char*>(floats.data()), sizeof(float) * kCount);
  for (size_t spaces = 0; spaces < 4; ++spaces) {
    const NamedTensors tensors =
        LoadTensors(Write("x", SafetensorsOf(header + std::string(spaces, ' '), data)));
    EXPECT_EQ(Sum(tensors.at("a")).item(), 1.5 * kCount);
    EXPECT_EQ(BytesOf(tensors.at("b")), "\0\1"s);
  }
}

TEST_F(TensorFiles, DamagedSafetensorsAreRefused) {
  const auto loads = [&](const std::string& entries, size_t bytes) {
    return Loads(Write("x", SafetensorsOf(R"({"a":)" + entries + "}", std::string(bytes, 0))));
  };
  const std::string two = Entry("U8", "2", "0,2");
  EXPECT_THAT(loads(two, 1), IsRefused("is cut short: it has 1 bytes of data; expected 2"));
  EXPECT_THAT(loads(two, 3), IsRefused("has 3 bytes of data; expected 2"));
  EXPECT_THAT(loads(two + R"(,"b":)" + Entry("U8", "2", "1,3"), 3), IsRefused("neither overlap"));
  EXPECT_THAT(loads(Entry("U8", "2", "1,3"), 3), IsRefused("starts at byte 1 of the data"));
  EXPECT_THAT(loads(Entry("F32", "2", "0,2"), 2), IsRefused("has 2 bytes; expected 8 for f32[2]"));
  EXPECT_THAT(loads(Entry("U8", "4294967296,4294967296", "0,0"), 0), IsRefused("2^63"));
  for (const char* shape : {"-1", "1.5", "\"1\"", "9223372036854775808"})
    EXPECT_THAT(loads(Entry("U8", shape, "0,1"), 1), IsRefused("damaged entry"));
  EXPECT_THAT(loads(Entry("U8", "1", "1,0"), 1), IsRefused("damaged entry"));
  EXPECT_THAT(loads(two + R"(,"__metadata__":{"k":1})", 2), IsRefused("object of strings"));
  EXPECT_THAT(loads(two + R"(,"__metadata__":{"k":"\u0000"})", 2), IsRefused("NUL"));
  EXPECT_THAT(loads("{", 0), IsRefused("damaged JSON"));
  EXPECT_THAT(loads(std::string(100'000, '[') + std::string(100'000, ']'), 0),
              IsRefused("damaged entry"));
  EXPECT_THAT(loads(std::string(5'000'000, '['), 0),
              Fails(TF_RESOURCE_EXHAUSTED, "the limits are"));
  EXPECT_THAT(Loads(Write("x", std::string(9, '\x7f'))), IsRefused("is not a safetensors file"));
}

TEST_F(TensorFiles, EveryTruncationIsRefused) {
  for (const char* path : {KEEN_INPUTS "dtypes.safetensors", KEEN_INPUTS "forms.npz"}) {
    const std::string copy = Write("x", ReadBytes(path));
    for (size_t size = fs::file_size(copy); size-- > sizeof(uint64_t);) {
      fs::resize_file(copy, size);
      EXPECT_THAT(Loads(copy), IsRefused("cut short")) << size;
    }
  }
}

TEST_F(TensorFiles, OtherFilesAreNamed) {
  EXPECT_THAT(Loads(KEEN_INPUTS "state.pt"), IsRefused("is a PyTorch .pt file"));
  const std::map<std::string, std::string> causes = {
      {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
      {"\n<!DOCTYPE html>\n<html>", "HTML page"},
      {"\x80\x02\x8a\x0a", "pickle"},
      {"GGUF", "GGUF"},
      {"", "is empty"}};
  for (const auto& [bytes, cause] : causes) {
    EXPECT_THAT(Loads(Write("x.safetensors", bytes)), IsRefused(cause));
    EXPECT_THAT(Loads(Write("x.json", bytes)), IsRefused(cause));
    EXPECT_THAT([&] { LoadTensor(Path("x.json")); }, IsRefused(cause));
  }
  SaveTensor(Path("x.npy"), Tensor(1));
  EXPECT_THAT(Loads(Path("x.npy")), IsRefused("LoadTensor reads it"));
  EXPECT_THAT(Loads(Path("missing")), Fails(TF_NOT_FOUND, "missing"));
  EXPECT_THAT(Loads("/dev/zero"), Fails(TF_FAILED_PRECONDITION, "not a regular file"));
}

TEST_F(TensorFiles, AnIndexStaysInsideItsFolder) {
  SaveTensors(Path("blob"), {{"a", Tensor(1.0F)}, {"unlisted", Tensor(2.0F)}});
  fs::create_directory(Path("m"));
  fs::create_symlink("../blob", Path("m/link"));
  const auto index = [&](const std::string& tensor, const std::string& file) {
    return Write("m/model.safetensors.index.json",
                 "\xef\xbb\xbf{\"weight_map\": {\"" + tensor + "\": \"" + file + "\"}}\r\n");
  };
  EXPECT_THAT(LoadTensors(index("a", "link")), ElementsAre(Key("a")));
  for (const std::string& file : {"../blob"s, Path("blob"), "x/../../blob"s, "link\\u0000"s})
    EXPECT_THAT(Loads(index("a", file)), IsRefused("expected a file inside the index's folder"));
  EXPECT_THAT(Loads(index("b", "link")), IsRefused("which has no such tensor"));
  EXPECT_THAT(Loads(index("a", "gone")), Fails(TF_NOT_FOUND, "m/gone"));
  EXPECT_THAT(Loads(Write("config.json", "{}")), IsRefused("weight_map"));
}

TEST_F(TensorFiles, AFolderMustHaveOneModel) {
  EXPECT_THAT(Loads(folder.path), Fails(TF_NOT_FOUND, "has neither"));
  SaveTensors(Path("model.safetensors"), {{"a", Tensor(1.0F)}});
  EXPECT_EQ(LoadTensors(folder.path).at("a").item(), 1);
  SaveTensors(Path("model.safetensors.index.json"), {{"a", Tensor(2.0F)}});
  EXPECT_THAT(Loads(folder.path), IsRefused("has both"));
}

TEST_F(TensorFiles, NpzOfEachDtypeAndOrder) {
  const NamedTensors tensors = LoadTensors(KEEN_INPUTS "dtypes.npz");
  const std::map<std::string, TF_DataType> dtypes = {
      {"u1", TF_UINT8},      {"i1", TF_INT8},  {"u2", TF_UINT16}, {"i2", TF_INT16},
      {"u4", TF_UINT32},     {"i4", TF_INT32}, {"u8", TF_UINT64}, {"i8", TF_INT64},
      {"f2", TF_HALF},       {"f4", TF_FLOAT}, {"f8", TF_DOUBLE}, {"c8", TF_COMPLEX64},
      {"c16", TF_COMPLEX128}};
  for (const auto& [code, dtype] : dtypes) {
    ExpectRecordedValues(tensors.at("<" + code + "C"), dtype);
    ExpectRecordedValues(tensors.at(">" + code + "F"), dtype);
  }
}

TEST_F(TensorFiles, NpzOfEachForm) {
  SaveTensors(Path("again.npz"), LoadTensors(KEEN_INPUTS "forms.npz"));
  for (const std::string& path : {KEEN_INPUTS "forms.npz"s, KEEN_INPUTS "zip64.npz"s,
                                  KEEN_INPUTS "streamed.npz"s, Path("again.npz")}) {
    const NamedTensors tensors = LoadTensors(path);
    EXPECT_EQ(tensors.at("arr_0").item<double>(), 0.5);
    EXPECT_THAT(tensors.at("arr_1").shape(), ElementsAre(0, 3));
    EXPECT_THAT(tensors.at("größe").values<bool>(), ElementsAre(true, false));
    EXPECT_EQ(BytesOf(tensors.at("bytes")), "a|bc|");
    EXPECT_EQ(BytesOf(tensors.at("str")), "é|a😀|");
  }
}

TEST_F(TensorFiles, NpzSaysWhatKeenCannotHold) {
  const TensorFile file(KEEN_INPUTS "refused.npz");
  EXPECT_THAT([&] { file.Read("objects"); },
              IsRefused("\"objects\": holds pickled Python objects"));
  EXPECT_THAT([&] { file.Read("structured"); }, IsRefused("holds a structured array"));
  EXPECT_THAT([&] { file.Read("dates"); }, IsRefused("holds datetimes"));
  EXPECT_THAT([&] { file.Read("wide"); }, IsRefused("holds long doubles"));
}

TEST_F(TensorFiles, DamagedNpzIsRefused) {
  SaveTensors(Path("x.npz"), {{"a", Filled({100}, 1)}, {"b", Filled({100}, 1)}});
  const std::string whole = ReadBytes(Path("x.npz"));
  const auto loads = [&](size_t at, const std::string& bytes) {
    return Loads(Write("y.npz", std::string(whole).replace(at, bytes.size(), bytes)));
  };
  const size_t entry = whole.rfind("PK\1\2");
  EXPECT_THAT(loads(300, "x"), IsRefused("CRC error"));
  EXPECT_THAT(loads(entry + 10, "\x0c"), IsRefused("other than by deflate"));
  // The sizes: packed into more than the first member leaves, and unpacked to 2 GB.
  EXPECT_THAT(loads(entry + 20, "\0\4"s), IsRefused("which it cannot have"));
  EXPECT_THAT(loads(entry + 27, "\x7f"), IsRefused("which it cannot have"));
  EXPECT_THAT(loads(entry + 46, "a"), IsRefused("two arrays named \"a\""));
  EXPECT_THAT(loads(entry + 48, "txt"), IsRefused("holds \"b.txt\"; expected only .npy files"));
}

}  // namespace
}  // namespace keen
