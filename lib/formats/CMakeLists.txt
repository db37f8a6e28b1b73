add_subdirectory(codecs)
add_subdirectory(protos)
add_subdirectory(serialization)
add_subdirectory(checkpoint)
