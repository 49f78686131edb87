# The guest's own test programs. ./run calls this from its build folder, with the cross compiler.
here := $(dir $(lastword $(MAKEFILE_LIST)))
vpath %.c $(here)
vpath %.cpp $(here) $(here)hostile $(here)../../src/backend/worker

CFLAGS := -O1 -Wall -Wextra -Werror
CXXFLAGS := $(CFLAGS) -std=c++20 -MMD -MP -I$(here)../.. -I$(here)../../src
objects := $(notdir $(patsubst %.cpp,%.o,$(wildcard $(here)hostile/*.cpp)))

all: as_user hostile modes

# Static, since it execs itself, and loading libraries is slow in the guest.
hostile: $(objects)
	$(CXX) -static -o $@ $^

modes: modes.o thread_state.o
	$(CXX) -static -o $@ $^

-include $(wildcard *.d)
