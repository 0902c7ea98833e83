/*
 * Preloaded into a command's processes. A Go binary is often static, so nothing can be preloaded into it: its parent
 * starts the gate in its place. These functions run between vfork and exec, so they use only the stack.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef int Exec(const char *, char *const[], char *const[]);
typedef int Spawn(pid_t *, const char *, const posix_spawn_file_actions_t *, const posix_spawnattr_t *, char *const[],
                  char *const[]);

static Exec *next_execve, *next_execvpe;
static Spawn *next_spawn, *next_spawnp;
static char gate[PATH_MAX], address[PATH_MAX];

static void copy_variable(char *into, const char *name) {
  size_t length = strlen(name);
  for (char **at = environ; at && *at; at++)
    if (!strncmp(*at, name, length)) strncat(into, *at + length, PATH_MAX - 1 - strlen(into));
}

/* Another library's constructor may start a process before this one has run. */
__attribute__((constructor)) static void prepare(void) {
  if (next_execve) return;
  next_execve = (Exec *)dlsym(RTLD_NEXT, "execve");
  next_execvpe = (Exec *)dlsym(RTLD_NEXT, "execvpe");
  next_spawn = (Spawn *)dlsym(RTLD_NEXT, "posix_spawn");
  next_spawnp = (Spawn *)dlsym(RTLD_NEXT, "posix_spawnp");
  copy_variable(gate, "DEBUGMCP_GO_GATE=");
  copy_variable(address, "DEBUGMCP_GO_SOCKET=");
}

static int is_program(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

/* The linker puts a note with the build id into the first page: its type is 4, and its name "Go". */
static int is_go(const char *path) {
  char page[4096];
  /* Such a path would mean another file to the gate. */
  if (!strncmp(path, "/proc/", 6) || !strncmp(path, "/dev/", 5)) return 0;
  int file = is_program(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (file < 0) return 0;
  ssize_t size = read(file, page, sizeof page);
  close(file);
  return size > 4 && !memcmp(page, "\177ELF", 4) && memmem(page, size, "\4\0\0\0Go\0\0", 8);
}

static const char *search(const char *name, char *found) {
  if (strchr(name, '/')) return name;
  for (const char *at = getenv("PATH"), *end; at; at = *end ? end + 1 : NULL) {
    end = strchrnul(at, ':');
    size_t length = end - at;
    if (length + strlen(name) + 2 > PATH_MAX) continue;
    memcpy(found, at, length);
    strcpy(stpcpy(found + length, length ? "/" : ""), name);
    if (is_program(found)) return found;
  }
  return NULL;
}

static size_t count(char *const argv[]) {
  size_t total = 0;
  while (argv && argv[total]) total++;
  return total;
}

/* Fills `gated`, which has room for five more than `argv`, if the program is to go through the gate. */
static int redirect(const char *path, char *const argv[], char *gated[]) {
  int saved = errno;
  prepare();
  int wanted = path && count(argv) && *address && is_go(path) && is_program(gate);
  errno = saved;
  if (!wanted) return 0;
  char *first[] = {gate, "as", address, (char *)path};
  memcpy(gated, first, sizeof first);
  memcpy(gated + 4, argv, (count(argv) + 1) * sizeof *argv);
  return 1;
}

int execve(const char *path, char *const argv[], char *const env[]) {
  char *gated[count(argv) + 5];
  return redirect(path, argv, gated) ? next_execve(gate, gated, env) : next_execve(path, argv, env);
}

int execvpe(const char *name, char *const argv[], char *const env[]) {
  char *gated[count(argv) + 5], found[PATH_MAX];
  return redirect(search(name, found), argv, gated) ? next_execve(gate, gated, env) : next_execvpe(name, argv, env);
}

int execv(const char *path, char *const argv[]) { return execve(path, argv, environ); }

int execvp(const char *name, char *const argv[]) { return execvpe(name, argv, environ); }

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const env[]) {
  char *gated[count(argv) + 5];
  if (redirect(path, argv, gated)) return next_spawn(pid, gate, actions, attributes, gated, env);
  return next_spawn(pid, path, actions, attributes, argv, env);
}

int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[], char *const env[]) {
  char *gated[count(argv) + 5], found[PATH_MAX];
  if (redirect(search(name, found), argv, gated)) return next_spawn(pid, gate, actions, attributes, gated, env);
  return next_spawnp(pid, name, actions, attributes, argv, env);
}
