# For `find_package(cookhouse)`. `scripts/package` puts this file in the archive's `lib/cmake/cookhouse`.
# Link `cookhouse::reader`, which is static, or `cookhouse::reader_shared`.
if(TARGET cookhouse::reader)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)
get_filename_component(cookhouse_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(cookhouse::reader STATIC IMPORTED)
set_target_properties(cookhouse::reader PROPERTIES
  IMPORTED_LOCATION "${cookhouse_prefix}/lib/libcookhouse_c.a"
  INTERFACE_INCLUDE_DIRECTORIES "${cookhouse_prefix}/include")
target_link_libraries(cookhouse::reader INTERFACE Threads::Threads ${CMAKE_DL_LIBS} m)

add_library(cookhouse::reader_shared SHARED IMPORTED)
set_target_properties(cookhouse::reader_shared PROPERTIES
  IMPORTED_LOCATION "${cookhouse_prefix}/lib/libcookhouse_c${CMAKE_SHARED_LIBRARY_SUFFIX}"
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES "${cookhouse_prefix}/include")
