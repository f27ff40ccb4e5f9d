# Run by cpack after it has packed the .deb. Its Installed-Size counts each symbolic link as the file
# that it points to, hence libkscope.so once for every drop-in name, and no setting overrides it.
set(unpacked ${CPACK_TOPLEVEL_DIRECTORY}/unpacked)
file(REMOVE_RECURSE ${unpacked})
execute_process(COMMAND dpkg-deb --raw-extract ${CPACK_PACKAGE_FILES} ${unpacked} COMMAND_ERROR_IS_FATAL ANY)

# As dpkg-gencontrol counts: files are rounded up to KiB, and a link or a folder takes one.
file(GLOB_RECURSE entries LIST_DIRECTORIES true ${unpacked}/usr/*)
set(total 0)
foreach(entry IN LISTS entries)
  set(bytes 1)
  if(NOT IS_SYMLINK ${entry} AND NOT IS_DIRECTORY ${entry})
    file(SIZE ${entry} bytes)
  endif()
  math(EXPR total "${total} + (${bytes} + 1023) / 1024")
endforeach()

file(READ ${unpacked}/DEBIAN/control control)
string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${total}" control "${control}")
file(WRITE ${unpacked}/DEBIAN/control "${control}")
# dpkg-deb refuses a control folder that a strict umask has closed.
execute_process(COMMAND chmod 755 ${unpacked} ${unpacked}/DEBIAN COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND dpkg-deb --root-owner-group -Zgzip --build ${unpacked} ${CPACK_PACKAGE_FILES}
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
