cmake_minimum_required(VERSION 3.16)
project(read_pack LANGUAGES C)

set(COOKHOUSE "${CMAKE_CURRENT_SOURCE_DIR}/../.." CACHE PATH "A checkout of Cookhouse")
add_subdirectory("${COOKHOUSE}/formats/c" cookhouse)

add_executable(read_pack main.c)
target_link_libraries(read_pack PRIVATE cookhouse::reader)
