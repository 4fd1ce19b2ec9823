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

find_package(OpenGL COMPONENTS OpenGL)
if(TARGET OpenGL::OpenGL)
  add_library(glslink-preload MODULE preload/driver.c preload/loader.c preload/twin.c)
  target_link_libraries(glslink-preload PRIVATE glslink::glslink OpenGL::OpenGL ${CMAKE_DL_LIBS})
  set_target_properties(glslink-preload PROPERTIES C_VISIBILITY_PRESET hidden)
endif()
