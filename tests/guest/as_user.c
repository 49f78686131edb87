// Usage: as_user COMMAND...
// Becomes the command, as uid 1000 and with no capability. Busybox has no applet for just that.
#include <grp.h>
#include <stdio.h>
#include <unistd.h>

enum { kUser = 1000, kCannotRun = 127 };

int main(int argc, char** argv) {
  if (argc > 1 && setgroups(0, NULL) == 0 && setgid(kUser) == 0 && setuid(kUser) == 0) {
    execvp(argv[1], argv + 1);
  }
  perror("as_user");
  return kCannotRun;
}
