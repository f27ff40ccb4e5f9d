# Run by cpack. Its own use of dpkg-shlibdeps would make every plug-in's library a hard dependency,
# though kscope works without them.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
if(CPACK_KSCOPE_WHY_NO_DEB)
  message(FATAL_ERROR "No .deb can be made: ${CPACK_KSCOPE_WHY_NO_DEB}")
endif()
set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianSize.cmake)

file(GLOB core ${CPACK_KSCOPE_BUILD}/bin/kscope ${CPACK_KSCOPE_BUILD}/lib/libkscope*.so
  ${CPACK_KSCOPE_BUILD}/lib/libkokkostools.so)
file(GLOB plugins ${CPACK_KSCOPE_BUILD}/lib/kscope/*.so)
# One that was linked with a stub of a driver's library would make dpkg-shlibdeps fail.
foreach(plugin IN LISTS plugins)
  execute_process(COMMAND ldd ${plugin} OUTPUT_VARIABLE needed)
  if(needed MATCHES "not found")
    list(REMOVE_ITEM plugins ${plugin})
  endif()
endforeach()
# dpkg-shlibdeps runs only in what looks like a source package.
set(scratch ${CPACK_KSCOPE_BUILD}/packaging/shlibdeps)
file(WRITE ${scratch}/debian/control "")
# Libraries that no Debian package owns, such as a vendor's CUPTI, cannot be named.
execute_process(
  COMMAND ${CPACK_KSCOPE_SHLIBDEPS} -O --ignore-missing-info -dDepends ${core} -dRecommends ${plugins}
  WORKING_DIRECTORY ${scratch} RESULT_VARIABLE failed OUTPUT_VARIABLE fields ERROR_VARIABLE errors)
if(failed)
  message(FATAL_ERROR "dpkg-shlibdeps failed:\n${errors}")
endif()
foreach(field Depends Recommends)
  if(fields MATCHES "shlibs:${field}=([^\n]*)")
    string(TOUPPER ${field} FIELD)
    set(CPACK_DEBIAN_PACKAGE_${FIELD} "${CMAKE_MATCH_1}")
  endif()
endforeach()
