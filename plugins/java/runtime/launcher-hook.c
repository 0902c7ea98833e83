/*
 * Preloaded into every process of a command. Only a JDK's launcher calls JLI_Launch, so others pay nothing, and unlike
 * JAVA_TOOL_OPTIONS this makes the JVM print no notice. src/command/hook.ts has the other end of the exchange.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

extern char **environ;

typedef int Launch(int argc, char **argv, int toolArgc, const char **toolArgv, int classpathCount,
                   const char **classpath, const char *fullVersion, const char *dotVersion, const char *programName,
                   const char *launcherName, unsigned char isTool, unsigned char expandsWildcards,
                   unsigned char isWindowed, int ergonomics);

static int dial(void) {
  const char *path = getenv("DEBUGMCP_JAVA_SOCKET");
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  if (!path || strlen(path) >= sizeof address.sun_path) return -1;
  strcpy(address.sun_path, path);
  int server = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (server < 0 || connect(server, (struct sockaddr *)&address, sizeof address) == 0) return server;
  close(server);
  return -1;
}

static void put(int server, const char *field) {
  for (size_t left = strlen(field) + 1; left > 0;) {
    ssize_t sent = send(server, field, left, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return;
    field += sent;
    left -= sent;
  }
}

static void put_number(int server, int number) {
  char text[16];
  snprintf(text, sizeof text, "%d", number);
  put(server, text);
}

/* A count and that many fields, as a list that ends in NULL. NULL if it is empty or cut short. */
static char **get_list(FILE *reply, int *count) {
  char *head = NULL;
  size_t size = 0;
  *count = getdelim(&head, &size, 0, reply) > 0 ? atoi(head) : 0;
  free(head);
  char **list = *count > 0 ? calloc(*count + 1, sizeof *list) : NULL;
  for (int at = 0; list && at < *count; at++) {
    size = 0;
    ssize_t length = getdelim(&list[at], &size, 0, reply);
    if (length <= 0 || list[at][length - 1]) return NULL;
  }
  return list;
}

/* Whatever fails here, the JVM starts as it would have. */
static void ask(int *argc, char ***argv) {
  int server = dial();
  if (server < 0) return;
  char executable[PATH_MAX] = "", folder[PATH_MAX];
  put_number(server, getpid());
  put(server, readlink("/proc/self/exe", executable, sizeof executable - 1) > 0 ? executable : "");
  put(server, getcwd(folder, sizeof folder) ? folder : "/");
  put_number(server, *argc);
  for (int at = 0; at < *argc; at++) put(server, (*argv)[at]);
  for (char **entry = environ; *entry; entry++) put(server, *entry);
  shutdown(server, SHUT_WR);

  FILE *reply = fdopen(server, "r");
  if (!reply) return (void)close(server);
  int newArgc, variables;
  char **newArgv = get_list(reply, &newArgc), **environment = get_list(reply, &variables);
  fclose(reply);
  if (!newArgv) return;
  *argc = newArgc;
  *argv = newArgv;
  if (environment) execve(executable, newArgv, environment);
}

int JLI_Launch(int argc, char **argv, int toolArgc, const char **toolArgv, int classpathCount, const char **classpath,
               const char *fullVersion, const char *dotVersion, const char *programName, const char *launcherName,
               unsigned char isTool, unsigned char expandsWildcards, unsigned char isWindowed, int ergonomics) {
  Launch *launch = (Launch *)dlsym(RTLD_NEXT, "JLI_Launch");
  /* javac, jar and the JDK's other tools come this way too. */
  if (!isTool) ask(&argc, &argv);
  return launch(argc, argv, toolArgc, toolArgv, classpathCount, classpath, fullVersion, dotVersion, programName,
                launcherName, isTool, expandsWildcards, isWindowed, ergonomics);
}
