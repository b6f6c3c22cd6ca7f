# The C that native code is made from starts with our own headers, joined into one text. It may use
# no header but the compiler's, so the few functions that they take from libc are declared here.
set(prelude "#include <stddef.h>
void free(void *);
#define memcpy __builtin_memcpy
#define memcmp __builtin_memcmp
#define memchr __builtin_memchr
#define strlen __builtin_strlen
")
function(add_to_prelude header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/${header})
  list(APPEND joined ${header})
  file(READ ${PROJECT_SOURCE_DIR}/src/${header} text)
  string(REGEX MATCHALL "#include \"[^\"]+" includes "${text}")
  list(TRANSFORM includes REPLACE "#include \"" "")
  foreach(included ${includes})
    if(NOT included IN_LIST joined)
      add_to_prelude(${included})
    endif()
  endforeach()
  string(REGEX REPLACE "#include (\"[^\"]+\"|<stdlib.h>|<string.h>)" "" text "${text}")
  set(prelude "${prelude}${text}" PARENT_SCOPE)
  set(joined ${joined} PARENT_SCOPE)
endfunction()
add_to_prelude(vm/compiled/prelude.h)
string(SHA256 prelude_sha256 "${prelude}")
string(HEX "${prelude}" prelude)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," prelude "${prelude}")
file(CONFIGURE OUTPUT generated/prelude.inc CONTENT "${prelude}\n" @ONLY)
set_source_files_properties(src/vm/compiled/emit.c PROPERTIES
                            INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated
                            COMPILE_DEFINITIONS SLUICE_PRELUDE_SHA256="${prelude_sha256}")
