# The build tree has the shape of an installation, so the command finds its library in either.
set(KSCOPE_BIN ${PROJECT_BINARY_DIR}/bin)
set(KSCOPE_LIB ${PROJECT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${KSCOPE_BIN} ${KSCOPE_LIB})

# The language, warnings and include path of all the project's C code.
function(kscope_c_target target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE KS_VERSION="${PROJECT_VERSION}")
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla -Wno-unused-parameter -fno-plt
    $<$<BOOL:${KSCOPE_WERROR}>:-Werror>)
endfunction()

# Makes `name` in lib/ or bin/ a symbolic link to `target` beside it.
function(kscope_alias folder name target)
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

# Notes an optional part for the summary: on if `missing` is empty, else off for that reason.
function(kscope_feature name missing)
  if(missing)
    string(REPLACE ";" "\\;" missing "${missing}") # or the reason would become two lines
    set_property(GLOBAL APPEND PROPERTY KSCOPE_FEATURES "  off  ${name}: ${missing}")
  else()
    set_property(GLOBAL APPEND PROPERTY KSCOPE_FEATURES "  on   ${name}")
  endif()
endfunction()

function(kscope_print_features)
  get_property(features GLOBAL PROPERTY KSCOPE_FEATURES)
  message(STATUS "kscope ${PROJECT_VERSION}:")
  foreach(feature IN LISTS features)
    message(STATUS "${feature}")
  endforeach()
endfunction()
