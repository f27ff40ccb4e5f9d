# What an installation has beside its code, and the packages that CPack makes of it.
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kscope)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/kscope)
configure_file(modulefile.in modulefile @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/kscope
  RENAME ${PROJECT_VERSION})

if(TARGET kscope_command)
  install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME kscope)
endif()

# The command writes its own man pages, so it has to run here.
if(NOT TARGET kscope_command)
  kscope_feature("man pages" "the kscope command is off")
elseif(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  kscope_feature("man pages" "no CMAKE_CROSSCOMPILING_EMULATOR; `kscope help man FOLDER` writes them")
elseif(KSCOPE_SANITIZE)
  kscope_feature("man pages" "not made under sanitizers")
else()
  set(pages ${CMAKE_CURRENT_BINARY_DIR}/man1)
  add_custom_command(OUTPUT ${pages}/kscope.1 DEPENDS kscope_command VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${pages}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${pages}
    COMMAND kscope_command help man ${pages})
  add_custom_target(kscope_manual ALL DEPENDS ${pages}/kscope.1)
  install(DIRECTORY ${pages} DESTINATION share/man)
  kscope_feature("man pages" "")
endif()

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  return() # packages are the enclosing project's business
endif()
set(CPACK_GENERATOR TGZ)
find_program(CPACK_KSCOPE_SHLIBDEPS dpkg-shlibdeps)
if(CMAKE_CROSSCOMPILING)
  set(CPACK_KSCOPE_WHY_NO_DEB "the dependencies of a cross build cannot be worked out")
elseif(NOT CPACK_KSCOPE_SHLIBDEPS)
  set(CPACK_KSCOPE_WHY_NO_DEB "needs dpkg-shlibdeps (dpkg-dev)")
else()
  list(APPEND CPACK_GENERATOR DEB)
endif()
kscope_feature("a .deb from cpack" "${CPACK_KSCOPE_WHY_NO_DEB}")

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_VENDOR "The kscope authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR} CACHE STRING "The maintainer of the .deb")
set(CPACK_PACKAGE_FILE_NAME kscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/PrepareFiles.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "kscope shows where a Kokkos program spends its time and memory, with no
recompiling. The recommended libraries serve its optional plug-ins.")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build" "^${PROJECT_BINARY_DIR}/")
set(CPACK_KSCOPE_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/DebianDependencies.cmake)
include(CPack)
