# This folder also builds on its own, on an installed Keen.
if(NOT TARGET Keen::dialect)
  cmake_minimum_required(VERSION 3.25)
  project(CustomPass C CXX)
  find_package(Keen REQUIRED COMPONENTS dialect)
endif()

add_executable(custom_pass main.cc)
target_link_libraries(custom_pass PRIVATE Keen::dialect MLIRParser)
