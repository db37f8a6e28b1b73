add_executable(fashion_mnist dataset.cc main.cc)
target_link_libraries(fashion_mnist PRIVATE keen ZLIB::ZLIB)
