#include "cli/command.h"

int main(int argc, char** argv) { return m1pmu::run_command_line(argc, argv); }
