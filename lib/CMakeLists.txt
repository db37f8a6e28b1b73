# Each folder depends only on those before it. The dialect sits between interpreter and codegen.
add_subdirectory(base)
add_subdirectory(primitives)
add_subdirectory(interpreter)
add_subdirectory(codegen)
add_subdirectory(ops)
add_subdirectory(protos)
add_subdirectory(runtime)
add_subdirectory(c_api)
