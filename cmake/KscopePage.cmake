# Joins the files of the HTML report and writes them as C arrays.
# Usage: cmake -DPAGE=FOLDER -DOUTPUT=FILE.c -P KscopePage.cmake
cmake_minimum_required(VERSION 3.18)

# Only main.js does anything as it loads, so it goes last and the others' order is free.
file(GLOB scripts ${PAGE}/*.js)
list(FILTER scripts EXCLUDE REGEX "/main\\.js$")
foreach(path IN LISTS scripts ITEMS ${PAGE}/main.js)
  file(READ ${path} text)
  string(APPEND SCRIPT "${text}\n")
endforeach()
file(GLOB styles ${PAGE}/*.css)
foreach(path IN LISTS styles)
  file(READ ${path} text)
  string(APPEND STYLE "${text}\n")
endforeach()

file(READ ${PAGE}/page.html page)
string(REGEX MATCH "^(.*)@DATA@(.*)$" page "${page}")
set(head "${CMAKE_MATCH_1}")
set(tail "${CMAKE_MATCH_2}")
file(READ ${PAGE}/colors.css colors) # for the page of a study
foreach(half head tail colors)
  string(CONFIGURE "${${half}}" text @ONLY)
  string(HEX "${text}" digits)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND source "const unsigned char ks_html_${half}[] = {\n${bytes}0};\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")
