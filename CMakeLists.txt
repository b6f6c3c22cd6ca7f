cmake_minimum_required(VERSION 3.25)
project(sluice VERSION 0.1.0 LANGUAGES C CXX)

option(SLUICE_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(SLUICE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g -DNDEBUG")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g -DNDEBUG")

add_compile_definitions(_GNU_SOURCE SLUICE_VERSION="${PROJECT_VERSION}")
include_directories(src)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
# A value is written as two words; reading it back as one vector would stall the processor.
add_compile_options(-fno-tree-slp-vectorize)
if(SLUICE_WERROR)
  add_compile_options(-Werror)
endif()
if(SLUICE_SANITIZE)
  add_compile_options(-O1 -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # As shared libraries, gcc's two runtimes clash, and UBSan ignores its log_path.
  add_link_options(-fsanitize=address,undefined
                   "$<$<C_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")
else()
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
endif()

find_package(Threads REQUIRED)
find_package(simdjson REQUIRED)
find_library(LIBUV NAMES libuv_a.a libuv.a REQUIRED)
find_library(RE2 NAMES libre2.a REQUIRED)
find_library(DOUBLE_CONVERSION NAMES libdouble-conversion.a REQUIRED)
find_library(SODIUM NAMES libsodium.a REQUIRED)
# libcurl, OpenSSL, libidn2, SQLite and libpq are loaded on first use, so only their headers count.
find_path(LIBPQ_INCLUDE libpq-fe.h PATH_SUFFIXES postgresql REQUIRED)

# mimalloc replaces malloc, which the sanitizers must do themselves. Link-time optimisation hides
# the calls of malloc from the linker, which would then drop the library as unneeded.
if(NOT SLUICE_SANITIZE)
  set(allocator -Wl,--push-state,--no-as-needed,-lmimalloc,--pop-state)
endif()

# One static library for each folder of src, linked to what it may use.
function(sluice_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c src/${name}/*.cc)
  if(sources)
    add_library(sl_${name} STATIC ${sources})
    target_link_libraries(sl_${name} PUBLIC ${ARGN})
  else()
    add_library(sl_${name} INTERFACE)
    target_link_libraries(sl_${name} INTERFACE ${ARGN})
  endif()
endfunction()

sluice_layer(base unistring ${SODIUM})
sluice_layer(os sl_base ${LIBUV} Threads::Threads ${CMAKE_DL_LIBS})
sluice_layer(value sl_os nettle ${RE2} ${DOUBLE_CONVERSION} m)
# simdjson is loaded on first use.
target_compile_definitions(sl_value PRIVATE
                           SIMDJSON_SONAME="$<TARGET_SONAME_FILE_NAME:simdjson::simdjson>")
include(cmake/prelude.cmake)
sluice_layer(vm sl_value)
sluice_layer(effect sl_vm)
sluice_layer(wire sl_value)
sluice_layer(adapter sl_effect sl_wire)
target_include_directories(sl_adapter SYSTEM PRIVATE ${LIBPQ_INCLUDE})
sluice_layer(runlet sl_effect)
sluice_layer(staal sl_effect)
sluice_layer(host sl_runlet sl_staal sl_adapter)
sluice_layer(gateway sl_host)

# src/cli holds what the commands share, and a folder for each one's own verbs.
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_library(sl_cli STATIC ${cli_sources})
target_link_libraries(sl_cli PUBLIC sl_gateway)
foreach(command runlet staalc)
  file(GLOB verbs CONFIGURE_DEPENDS src/cli/${command}/*.c)
  add_executable(${command} ${verbs})
  target_link_libraries(${command} PRIVATE sl_cli ${allocator})
  if(NOT SLUICE_SANITIZE)
    # Loading and relocating the shared C++ library would add half to the time of a start.
    target_link_options(${command} PRIVATE -static-libstdc++ -static-libgcc
                        LINKER:--gc-sections,--exclude-libs,ALL)
  endif()
endforeach()

# tests/unit/LAYER_TOPIC.c is a cmocka program that tests that layer.
enable_testing()
add_custom_target(unit_tests)
file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  string(REGEX MATCH "^[a-z]+" layer ${name})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE sl_${layer} cmocka)
  add_dependencies(unit_tests ${name})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

# The simulation defines os/loop.h itself, so the linker never takes the real loop from sl_os.
file(GLOB simulation_sources CONFIGURE_DEPENDS tests/simulation/*.c)
add_executable(simulation EXCLUDE_FROM_ALL ${simulation_sources})
target_link_libraries(simulation PRIVATE sl_runlet sl_staal cmocka)
add_dependencies(unit_tests simulation)
add_test(NAME simulation COMMAND simulation)

# tests/native holds the shared libraries that the tests of the commands load into them.
add_custom_target(test_libraries)
foreach(name c_functions crash_points)
  add_library(${name} MODULE EXCLUDE_FROM_ALL tests/native/${name}.c)
  add_dependencies(test_libraries ${name})
endforeach()

add_custom_target(bench_programs)
function(sluice_bench_program name source)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY bench)
  add_dependencies(bench_programs ${name})
endfunction()

sluice_bench_program(stopwatch bench/programs/stopwatch.c)
sluice_bench_program(load bench/programs/load.c)
sluice_bench_program(trivial_server bench/programs/trivial_server.c)
sluice_bench_program(check_program bench/programs/check_program.c sl_runlet ${allocator})
sluice_bench_program(slow_calls bench/programs/slow_calls.c sl_runlet ${allocator})
file(GLOB workloads CONFIGURE_DEPENDS bench/staal/*.c)
foreach(source ${workloads})
  get_filename_component(name ${source} NAME_WE)
  sluice_bench_program(c_${name} ${source})
endforeach()
