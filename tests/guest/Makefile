# The guest's own test programs. ./run calls this from its build folder, with the cross compiler.
here := $(dir $(lastword $(MAKEFILE_LIST)))
vpath %.c $(here)
vpath %.cpp $(here)hostile

CFLAGS := -O1 -Wall -Wextra -Werror
CXXFLAGS := $(CFLAGS) -std=c++20 -MMD -MP -I$(here)../..
objects := $(notdir $(patsubst %.cpp,%.o,$(wildcard $(here)hostile/*.cpp)))

all: as_user hostile

# Static, since it execs itself, and loading libraries is slow in the guest.
hostile: $(objects)
	$(CXX) -static -o $@ $^

-include $(objects:.o=.d)
