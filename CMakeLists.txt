# Builds and installs glslink's C library: libglslink.so.0, libglslink.a, the header, and files for pkg-config and CMake.
#
#   cmake -B target/cmake && cmake --build target/cmake && cmake --install target/cmake --prefix /usr/local
#
# Cargo builds the static library, and the shared one is linked from that. Cargo's own shared library has no SONAME, so
# that programs can link against it where it lies.
cmake_minimum_required(VERSION 3.24)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(glslink VERSION ${version} DESCRIPTION "A GLSL linker and OpenGL state-tracker front end" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(GLSLINK_ARCHIVE "" CACHE FILEPATH "A libglslink.a that is already built, such as for another platform")

if(GLSLINK_ARCHIVE)
  set(archive ${GLSLINK_ARCHIVE})
else()
  find_program(CARGO cargo REQUIRED)
  set(archive ${PROJECT_BINARY_DIR}/cargo/release/libglslink.a)
  add_custom_target(cargo-build
    COMMAND ${CARGO} rustc --locked --release --lib --crate-type=staticlib --no-default-features --features=spirv
            --target-dir ${PROJECT_BINARY_DIR}/cargo
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    BYPRODUCTS ${archive}
    USES_TERMINAL)
endif()

# What Rust's standard library needs, and how to export the header's functions alone.
if(APPLE)
  set(system_libraries -liconv)
  set(exports "LINKER:-exported_symbol,_glslink_*" LINKER:-dead_strip)
else()
  set(system_libraries -pthread -ldl -lm)
  set(exports LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--gc-sections)
endif()

# The linker takes from an archive only what something asks for, so this source names each function of the header.
file(STRINGS include/glslink.h declarations REGEX "^[a-z].*[ *]glslink_[a-z_]+\\(")
string(REGEX MATCHALL "glslink_[a-z_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "(.+)\\(" "(void (*)(void))\\1,")
list(JOIN functions "\n" functions)
file(CONFIGURE OUTPUT functions.c CONTENT "#include <glslink.h>\nvoid (*const functions[])(void) = {\n${functions}\n};\n")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/glslink.h)

add_library(glslink SHARED ${PROJECT_BINARY_DIR}/functions.c)
add_library(glslink::glslink ALIAS glslink)
target_include_directories(glslink PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(glslink PRIVATE ${archive} ${system_libraries})
target_link_options(glslink PRIVATE ${exports})
# No release breaks a program that was linked against an earlier one, so the SONAME never changes.
set_target_properties(glslink PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
if(TARGET cargo-build)
  add_dependencies(glslink cargo-build)
endif()

# Both files find the prefix from their own place, so that an installation can be moved.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/glslink)
file(RELATIVE_PATH library_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN system_libraries " " system_flags)
configure_file(cmake/glslink.pc.in glslink.pc @ONLY)
configure_file(cmake/glslink-config.cmake.in glslink-config.cmake @ONLY)
write_basic_package_version_file(glslink-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS glslink)
install(FILES ${archive} TYPE LIB RENAME libglslink.a)
install(FILES include/glslink.h TYPE INCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/glslink.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_BINARY_DIR}/glslink-config.cmake ${PROJECT_BINARY_DIR}/glslink-config-version.cmake
  DESTINATION ${package_folder})
