# kscope as a library to link: headers, CMake targets and pkg-config.
include(CMakePackageConfigHelpers)

get_property(linked GLOBAL PROPERTY KSCOPE_LINKED_PLUGINS)
set(rows "")
set(static_libraries "")
foreach(name IN LISTS linked)
  string(TOUPPER ${name} NAME)
  string(APPEND rows "X(${name})")
  if(KSCOPE_${NAME}_LIBRARY MATCHES "(.*)/lib([^/]*)\\.(so|a)$") # by name, for a static link
    string(APPEND static_libraries " -L${CMAKE_MATCH_1} -l${CMAKE_MATCH_2}")
  endif()
endforeach()
target_compile_definitions(kscope_static PRIVATE "KS_LINKED_PLUGINS=${rows}")

foreach(target kscope kscope_static)
  target_include_directories(${target} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
endforeach()
add_library(kscope::kscope ALIAS kscope)
add_library(kscope::static ALIAS kscope_static)
add_library(KokkosTools::kokkostools ALIAS kscope)
install(TARGETS kscope kscope_static EXPORT kscope LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
if(CMAKE_STRIP) # CMake's own stripping passes over archives
  install(CODE "if(CMAKE_INSTALL_DO_STRIP)
    execute_process(COMMAND \"${CMAKE_STRIP}\" --strip-debug
      \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/libkscope.a\")
  endif()")
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include)

install(EXPORT kscope NAMESPACE kscope:: FILE kscopeConfig.cmake DESTINATION lib/cmake/kscope)
write_basic_package_version_file(kscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kscopeConfigVersion.cmake DESTINATION lib/cmake/kscope)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/KokkosToolsConfig.cmake DESTINATION lib/cmake/KokkosTools)
configure_file(${PROJECT_SOURCE_DIR}/cmake/kscope.pc.in kscope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kscope.pc DESTINATION lib/pkgconfig)

if(CMAKE_CXX_COMPILER)
  add_library(kscope_kokkostools SHARED runtime/kokkostools.cpp)
  target_link_libraries(kscope_kokkostools PRIVATE kscope)
  set_target_properties(kscope_kokkostools PROPERTIES OUTPUT_NAME kokkostools
    LIBRARY_OUTPUT_DIRECTORY ${KSCOPE_LIB} INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS kscope_kokkostools LIBRARY DESTINATION lib)
  kscope_feature("libkokkostools.so" "")
else()
  kscope_feature("libkokkostools.so" "no C++ compiler; kp_all.hpp works without it")
endif()
