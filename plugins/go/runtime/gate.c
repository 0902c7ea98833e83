/*
 * Runs in a Go binary's place, asks the host what to do, and then becomes that binary. So the program keeps its
 * process id, parent, files and signals. Without an answer it runs as it is.
 *
 *   gate as SOCKET PATH ARGV...     from redirect.c
 *   gate run SOCKET PATH ARGS...    from `go test -exec` and `go run -exec`
 *   go ARGS...                      through a link on the PATH of a Go program that starts the go tool
 *   gate hold PID                   from the host: leaves that gate stopped at its program's first instruction
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static int hold(pid_t pid) {
  if (ptrace(PTRACE_SEIZE, pid, 0, PTRACE_O_TRACEEXEC)) return perror("ptrace"), 1;
  puts("holding");
  fflush(stdout);
  for (int status; waitpid(pid, &status, 0) == pid && WIFSTOPPED(status);) {
    if (status >> 16 == PTRACE_EVENT_EXEC) return kill(pid, SIGSTOP) || ptrace(PTRACE_DETACH, pid, 0, 0);
    ptrace(PTRACE_CONT, pid, 0, status >> 16 ? 0 : WSTOPSIG(status));
  }
  return 1;
}

/* Sends its process id, and returns the size of the answer. The host reads the rest from /proc. */
static size_t ask(const char *path, char **answer) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  struct ucred host;
  socklen_t length = sizeof host;
  size_t size = 0;
  strncpy(address.sun_path, path, sizeof address.sun_path - 1);
  int connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(connection, (struct sockaddr *)&address, sizeof address)) return 0;
  /* Under Yama, only so may the host's children trace a process that is not their own child. */
  if (!getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &host, &length)) prctl(PR_SET_PTRACER, host.pid, 0, 0, 0);
  char pid[16];
  send(connection, pid, sprintf(pid, "%d", getpid()), MSG_NOSIGNAL);
  for (ssize_t got = 1; got > 0 && (*answer = realloc(*answer, size + 65536));)
    if ((got = read(connection, *answer + size, 65536)) > 0) size += got;
  return *answer && size && !(*answer)[size - 1] ? size : 0;
}

int main(int argc, char **argv) {
  const char *slash = strrchr(argv[0], '/'), *address;
  char *path, *answer = NULL;
  if (!strcmp(slash ? slash + 1 : argv[0], "go")) {
    address = getenv("DEBUGMCP_GO_SOCKET");
    path = getenv("DEBUGMCP_GO_TOOL");
    if (!address || !path) return fputs("go: debugmcp's variables have been cleared\n", stderr), 127;
  } else if (argc == 3 && !strcmp(argv[1], "hold")) {
    return hold(atoi(argv[2]));
  } else if (argc > 3) {
    address = argv[2];
    path = argv[3];
    argv += strcmp(argv[1], "as") ? 3 : 4;
  } else {
    return 127;
  }

  /* Each field of the answer is a letter and a text: a Program, an Argument, or a variable to Set or Unset. */
  size_t size = ask(address, &answer), given = 0;
  char **arguments = calloc(size + 1, sizeof *arguments);
  for (char *at = answer; size && arguments && at < answer + size; at += strlen(at) + 1) {
    if (*at == 'P') path = at + 1;
    if (*at == 'A') arguments[given++] = at + 1;
    if (*at == 'S') putenv(at + 1);
    if (*at == 'U') unsetenv(at + 1);
  }
  /* The C library's execve would lead back here. */
  syscall(SYS_execve, path, given ? arguments : argv, environ);
  fprintf(stderr, "%s: %s\n", path, strerror(errno));
  return 126;
}
