find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
add_executable(gpt gpt_commands.cc llama.cc llama_command.cc main.cc)
target_link_libraries(gpt PRIVATE keen CLI11::CLI11 nlohmann_json::nlohmann_json)
