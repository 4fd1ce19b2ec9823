# Builds the C examples against an installed glslink.
#
#   cmake -S examples -B target/examples -DCMAKE_PREFIX_PATH=/usr/local && cmake --build target/examples
cmake_minimum_required(VERSION 3.16)
project(glslink-examples LANGUAGES C)

find_package(glslink 0.1 REQUIRED)

add_executable(driver driver.c)
target_link_libraries(driver PRIVATE glslink::glslink)

add_executable(driver-static driver.c)
target_link_libraries(driver-static PRIVATE glslink::static)
