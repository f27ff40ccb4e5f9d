# A wrapper round CMake: make, make install PREFIX=~/.local, make test, make clean.
BUILD ?= build
PREFIX ?= /usr/local
CMAKE_FLAGS ?=

.PHONY: all install test clean

all:
	cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
	+cmake --build $(BUILD)

install: all
	cmake --install $(BUILD) --prefix $(PREFIX)

test:
	KSCOPE_BUILD_DIR=$(abspath $(BUILD)) scripts/test

clean:
	+cmake --build $(BUILD) --target clean
