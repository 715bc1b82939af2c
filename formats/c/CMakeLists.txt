# `add_subdirectory` this folder, and link `cookhouse::reader`. Cargo builds it; nothing is installed.
cmake_minimum_required(VERSION 3.16)
project(cookhouse LANGUAGES C)

find_program(COOKHOUSE_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" REQUIRED)
set(COOKHOUSE_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where Cargo builds the reader")
set(library "${COOKHOUSE_TARGET_DIR}/release/${CMAKE_STATIC_LIBRARY_PREFIX}cookhouse_c${CMAKE_STATIC_LIBRARY_SUFFIX}")

add_custom_target(cookhouse_cargo
  COMMAND "${COOKHOUSE_CARGO}" rustc --release --lib --crate-type staticlib --target-dir "${COOKHOUSE_TARGET_DIR}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  BYPRODUCTS "${library}"
  VERBATIM USES_TERMINAL)

add_library(cookhouse_reader INTERFACE)
add_dependencies(cookhouse_reader cookhouse_cargo)
target_include_directories(cookhouse_reader INTERFACE include)
if(WIN32)
  target_link_libraries(cookhouse_reader INTERFACE "${library}" ntdll userenv ws2_32)
else()
  find_package(Threads REQUIRED)
  target_link_libraries(cookhouse_reader INTERFACE "${library}" ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)
endif()
add_library(cookhouse::reader ALIAS cookhouse_reader)
