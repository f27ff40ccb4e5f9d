# Run by cpack before it packs.
if(CPACK_GENERATOR STREQUAL DEB) # as Debian's policy asks
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  configure_file(${share}/doc/kscope/LICENSE ${share}/doc/kscope/copyright COPYONLY)
  file(GLOB pages ${share}/man/man1/*.1)
  if(pages)
    execute_process(COMMAND gzip -9 --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()

# Folders take the packager's umask, whatever CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS says.
execute_process(COMMAND chmod -R go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
