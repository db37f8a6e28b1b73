add_executable(fashion_mnist dataset.cc eager.cc main.cc model.cc)
target_link_libraries(fashion_mnist PRIVATE keen ZLIB::ZLIB)
