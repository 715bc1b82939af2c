cmake_minimum_required(VERSION 3.16)
project(read_pack LANGUAGES C CXX)

set(COOKHOUSE "${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE PATH "A checkout of Cookhouse, or its unpacked archive")
if(EXISTS "${COOKHOUSE}/formats/c")
  add_subdirectory("${COOKHOUSE}/formats/c" cookhouse)
else()
  find_package(cookhouse CONFIG REQUIRED PATHS "${COOKHOUSE}" NO_DEFAULT_PATH)
endif()

add_executable(read_pack main.c)
target_link_libraries(read_pack PRIVATE cookhouse::reader)

add_executable(load_model load_model.cpp)
target_compile_features(load_model PRIVATE cxx_std_11)
# Only the archive has the shared library.
if(TARGET cookhouse::reader_shared)
  target_link_libraries(load_model PRIVATE cookhouse::reader_shared)
else()
  target_link_libraries(load_model PRIVATE cookhouse::reader)
endif()
