// TF_TString, the 24-byte element of a string tensor. Clients compile these functions in, and the
// library frees what they allocate and the reverse, so the layout and the use of malloc are ABI.
//
// A string is any bytes, NUL included. Small and large strings own theirs and follow them with a
// NUL. Views and offset strings borrow theirs, and take a copy before any change.
//
// When memory runs out a function leaves the string as it was, and returns null if it returns a
// pointer.
#ifndef TENSORFLOW_CORE_PLATFORM_CTSTRING_H_
#define TENSORFLOW_CORE_PLATFORM_CTSTRING_H_

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "TF_TString is defined here for little-endian targets only."
#endif

// Every form starts with a `size` field that holds (length << 2) | type, so the type is always in
// the low bits of the first byte.
typedef enum TF_TString_Type {
  TF_TSTR_SMALL = 0,
  TF_TSTR_LARGE = 1,
  TF_TSTR_OFFSET = 2,
  TF_TSTR_VIEW = 3,
  TF_TSTR_TYPE_MASK = 3,
} TF_TString_Type;

enum { TF_TString_SmallCapacity = 22 };

typedef struct TF_TString_Small {
  uint8_t size;
  char str[TF_TString_SmallCapacity + 1];
} TF_TString_Small;

typedef struct TF_TString_Large {
  size_t size;
  size_t cap;
  char* ptr;  // cap + 1 bytes from malloc
} TF_TString_Large;

// Valid only at the address where it was laid out, as in a mapped file.
typedef struct TF_TString_Offset {
  uint32_t size;
  uint32_t offset;  // from the start of this struct to the bytes
  uint32_t count;
} TF_TString_Offset;

typedef struct TF_TString_View {
  size_t size;
  const char* ptr;
} TF_TString_View;

typedef struct TF_TString_Raw {
  uint8_t raw[24];
} TF_TString_Raw;

typedef struct TF_TString {
  union {
    TF_TString_Small smll;
    TF_TString_Large large;
    TF_TString_Offset offset;
    TF_TString_View view;
    TF_TString_Raw raw;
  } u;
} TF_TString;

// Pack and unpack a `size` field.
static inline size_t TF_TString_ToInternalSizeT(size_t size, TF_TString_Type type) {
  return (size << 2) | (size_t)type;
}
static inline size_t TF_TString_ToActualSizeT(size_t field) { return field >> 2; }

// Makes raw memory an empty string. Every other function needs an initialized string; zeroed
// memory counts as one.
static inline void TF_TString_Init(TF_TString* str) { memset(str, 0, sizeof *str); }

static inline TF_TString_Type TF_TString_GetType(const TF_TString* str) {
  return (TF_TString_Type)(str->u.raw.raw[0] & TF_TSTR_TYPE_MASK);
}

// Frees a large string's bytes and leaves it empty. Other strings keep their value.
static inline void TF_TString_Dealloc(TF_TString* str) {
  if (TF_TString_GetType(str) != TF_TSTR_LARGE) return;
  free(str->u.large.ptr);
  TF_TString_Init(str);
}

static inline size_t TF_TString_GetSize(const TF_TString* str) {
  const TF_TString_Type type = TF_TString_GetType(str);
  if (type == TF_TSTR_SMALL) return TF_TString_ToActualSizeT(str->u.smll.size);
  if (type == TF_TSTR_OFFSET) return TF_TString_ToActualSizeT(str->u.offset.size);
  return TF_TString_ToActualSizeT(type == TF_TSTR_LARGE ? str->u.large.size : str->u.view.size);
}

// 0 for a string that borrows its bytes.
static inline size_t TF_TString_GetCapacity(const TF_TString* str) {
  const TF_TString_Type type = TF_TString_GetType(str);
  if (type == TF_TSTR_SMALL) return TF_TString_SmallCapacity;
  return type == TF_TSTR_LARGE ? str->u.large.cap : 0;
}

// Valid until the string changes or moves.
static inline const char* TF_TString_GetDataPointer(const TF_TString* str) {
  const TF_TString_Type type = TF_TString_GetType(str);
  if (type == TF_TSTR_SMALL) return str->u.smll.str;
  if (type == TF_TSTR_OFFSET) return (const char*)str + str->u.offset.offset;
  return type == TF_TSTR_LARGE ? str->u.large.ptr : str->u.view.ptr;
}

// Not API. Cuts `str` to its first `kept` bytes and makes it large, with room for `capacity`.
static inline char* KEEN_TString_MakeLarge(TF_TString* str, size_t kept, size_t capacity) {
  if (capacity > TF_TString_ToActualSizeT(SIZE_MAX)) return NULL;
  capacity |= 15;  // With the NUL, a whole number of malloc's 16-byte units.
  char* const old_block = TF_TString_GetType(str) == TF_TSTR_LARGE ? str->u.large.ptr : NULL;
  const char* const to_copy = old_block ? NULL : TF_TString_GetDataPointer(str);
  char* const block = (char*)realloc(old_block, capacity + 1);
  if (!block) return NULL;
  if (to_copy) memcpy(block, to_copy, kept);
  block[kept] = '\0';
  str->u.large.size = TF_TString_ToInternalSizeT(kept, TF_TSTR_LARGE);
  str->u.large.cap = capacity;
  str->u.large.ptr = block;
  return block;
}

// Not API. Makes `str` a small string of `size` bytes, of which the first `kept` stay.
static inline char* KEEN_TString_MakeSmall(TF_TString* str, size_t kept, size_t size) {
  TF_TString result;
  TF_TString_Init(&result);
  result.u.smll.size = (uint8_t)TF_TString_ToInternalSizeT(size, TF_TSTR_SMALL);
  if (kept) memcpy(result.u.smll.str, TF_TString_GetDataPointer(str), kept);
  TF_TString_Dealloc(str);
  *str = result;
  return str->u.smll.str;
}

// Sets the size and returns the bytes, which the string now owns. Added bytes have no set value.
// The result is small whenever it fits.
static inline char* TF_TString_ResizeUninitialized(TF_TString* str, size_t size) {
  const size_t old_size = TF_TString_GetSize(str);
  const size_t kept = size < old_size ? size : old_size;
  if (size <= TF_TString_SmallCapacity) return KEEN_TString_MakeSmall(str, kept, size);

  const size_t capacity = TF_TString_GetCapacity(str);
  const int frees_most = size < old_size && size < capacity / 2;
  if ((size > capacity || frees_most) && !KEEN_TString_MakeLarge(str, kept, size)) return NULL;
  str->u.large.size = TF_TString_ToInternalSizeT(size, TF_TSTR_LARGE);
  str->u.large.ptr[size] = '\0';
  return str->u.large.ptr;
}

// The same, with added bytes set to `fill`.
static inline char* TF_TString_Resize(TF_TString* str, size_t size, char fill) {
  const size_t old_size = TF_TString_GetSize(str);
  char* const bytes = TF_TString_ResizeUninitialized(str, size);
  if (bytes && size > old_size) memset(bytes + old_size, fill, size - old_size);
  return bytes;
}

// Copies borrowed bytes first, so that writing never reaches their owner.
static inline char* TF_TString_GetMutableDataPointer(TF_TString* str) {
  const TF_TString_Type type = TF_TString_GetType(str);
  if (type == TF_TSTR_SMALL) return str->u.smll.str;
  if (type == TF_TSTR_LARGE) return str->u.large.ptr;
  return TF_TString_ResizeUninitialized(str, TF_TString_GetSize(str));
}

// Makes room for `capacity` bytes and keeps the value. Resize before writing past the size. A
// request that a small string could meet does nothing.
static inline void TF_TString_Reserve(TF_TString* str, size_t capacity) {
  if (capacity <= TF_TString_SmallCapacity || capacity <= TF_TString_GetCapacity(str)) return;
  const size_t size = TF_TString_GetSize(str);
  KEEN_TString_MakeLarge(str, size, capacity < size ? size : capacity);
}

// The same, but a capacity that grows at least doubles.
static inline void TF_TString_ReserveAmortized(TF_TString* str, size_t capacity) {
  const size_t current = TF_TString_GetCapacity(str);
  if (capacity <= current) return;
  TF_TString_Reserve(str, capacity < 2 * current ? 2 * current : capacity);
}

// `src` must not point into `dst`'s own bytes.
static inline void TF_TString_AppendN(TF_TString* dst, const char* src, size_t size) {
  const size_t start = TF_TString_GetSize(dst);
  if (size == 0 || size > SIZE_MAX - start) return;
  TF_TString_ReserveAmortized(dst, start + size);
  char* const bytes = TF_TString_ResizeUninitialized(dst, start + size);
  if (bytes) memcpy(bytes + start, src, size);
}

// `src` must be neither `dst` nor a view of it.
static inline void TF_TString_Append(TF_TString* dst, const TF_TString* src) {
  TF_TString_AppendN(dst, TF_TString_GetDataPointer(src), TF_TString_GetSize(src));
}

// Makes `dst` own a copy of the bytes.
static inline void TF_TString_Copy(TF_TString* dst, const char* src, size_t size) {
  TF_TString copy;
  TF_TString_Init(&copy);
  char* const bytes = TF_TString_ResizeUninitialized(&copy, size);
  if (!bytes) return;
  if (size) memcpy(bytes, src, size);
  TF_TString_Dealloc(dst);
  *dst = copy;
}

// Makes `dst` borrow the bytes, which must outlive it and every string assigned from it.
static inline void TF_TString_AssignView(TF_TString* dst, const char* src, size_t size) {
  TF_TString_Dealloc(dst);
  dst->u.view.size = TF_TString_ToInternalSizeT(size, TF_TSTR_VIEW);
  dst->u.view.ptr = src;
}

// Copies bytes that `src` owns. If `src` borrows its bytes, `dst` becomes a view of them.
static inline void TF_TString_Assign(TF_TString* dst, const TF_TString* src) {
  if (dst == src) return;
  const TF_TString_Type type = TF_TString_GetType(src);
  if (type == TF_TSTR_VIEW || type == TF_TSTR_OFFSET) {
    TF_TString_AssignView(dst, TF_TString_GetDataPointer(src), TF_TString_GetSize(src));
  } else {
    TF_TString_Copy(dst, TF_TString_GetDataPointer(src), TF_TString_GetSize(src));
  }
}

// Like TF_TString_Assign, but never allocates: a large `src` hands over its bytes and is left
// empty.
static inline void TF_TString_Move(TF_TString* dst, TF_TString* src) {
  if (dst == src || TF_TString_GetType(src) != TF_TSTR_LARGE) {
    TF_TString_Assign(dst, src);
    return;
  }
  TF_TString_Dealloc(dst);
  *dst = *src;
  TF_TString_Init(src);
}

#endif  // TENSORFLOW_CORE_PLATFORM_CTSTRING_H_
