/* Preloaded into a program. Before `main`, and in each fork of a debugged process, it asks the server what to do. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each variable that starts so names one plugin's socket. */
#define SOCKETS "DEBUGMCP_NATIVE_"
#define LAUNCH_SOCKET SOCKETS "LAUNCH"

/* Each plugin preloads a copy. All copies share the first one's flag, so only one of them acts. */
int debugmcp_native_is_claimed;
static int is_acting;
/* Set while this process is debugged. */
static char debugger[sizeof ((struct sockaddr_un *)0)->sun_path];
int debugmcp_native_skips_leaks;

extern void __lsan_do_leak_check(void) __attribute__((weak));
extern void cob_init(int, char **) __attribute__((weak));

static int starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static int is_system(const char *path) {
  static const char *const folders[] = {"/bin/", "/sbin/", "/lib/", "/usr/bin/", "/usr/sbin/", "/usr/lib", NULL};
  for (const char *const *each = folders; *each; each++)
    if (starts_with(path, *each)) return 1;
  return 0;
}

/* Sends "KIND PID PATH", and waits for the whole reply. It must be safe between a fork and an exec. */
static size_t ask(const char *server, const char *kind, pid_t pid, const char *path, char *reply, size_t room) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  struct ucred peer = {0};
  socklen_t size = sizeof peer;
  size_t length = 0;
  char digits[16] = "", *number = digits + sizeof digits - 1;
  int saved = errno, link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  do *--number = (char)('0' + pid % 10);
  while (pid /= 10);
  strncpy(address.sun_path, server, sizeof address.sun_path - 1);
  /* A server outside our namespace has no id here, and would take ours for another process's. */
  if (link >= 0 && !connect(link, (struct sockaddr *)&address, sizeof address) &&
      !getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.pid) {
    /* Yama then lets the server's descendants attach. */
    if (room) prctl(PR_SET_PTRACER, peer.pid);
    const char *fields[] = {kind, number, path};
    for (int i = 0; i < 3; i++) send(link, fields[i], strlen(fields[i]) + 1, MSG_NOSIGNAL);
    shutdown(link, SHUT_WR);
    while (length + 1 < room) {
      ssize_t count = read(link, reply + length, room - length - 1);
      if (count > 0) length += (size_t)count;
      else if (count == 0 || errno != EINTR) break;
    }
    if (room) prctl(PR_SET_PTRACER, 0);
  }
  if (room) reply[length] = 0;
  if (link >= 0) close(link);
  errno = saved;
  return length;
}

static void on_fork(void) {
  char reply[8];
  if (*debugger && !ask(debugger, "fork", getpid(), "", reply, sizeof reply)) *debugger = 0;
}

/* A launched program sees the environment that it was given. */
static void hide(void) {
  char *list = getenv("LD_PRELOAD"), *others = list ? strchr(list, ':') : NULL;
  if (others) setenv("LD_PRELOAD", others + 1, 1);
  else unsetenv("LD_PRELOAD");
  unsetenv(LAUNCH_SOCKET);
}

/* After the flags come an executable and the variables to set. */
static void restart(char *reply, size_t length, char **argv) {
  char *executable = reply + strlen(reply) + 1;
  for (char *each = executable + strlen(executable) + 1; each < reply + length; each += strlen(each) + 1) putenv(each);
  syscall(SYS_execve, executable, argv, environ);
}

/* After the flags come a library and the texts to start it with. */
static void load(char *reply) {
  char *path = reply + strlen(reply) + 1;
  void *library = dlopen(path, RTLD_NOW), *start = library ? dlsym(library, "debugmcp_start") : NULL;
  if (start) ((void (*)(char *))start)(path + strlen(path) + 1);
}

static long status_of(const char *field) {
  char text[4096] = "";
  int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  char *found = read(file, text, sizeof text - 1) > 0 ? strstr(text, field) : NULL;
  close(file);
  return found ? atol(found + strlen(field)) : 0;
}

/* LeakSanitizer traces the process itself, which fails under a debugger. So it checks a copy that nobody traces. */
static void check_leaks(void) {
  if (!status_of("TracerPid:")) return;
  int status = 0;
  *debugger = 0;
  /* A copy lacks the other threads, and would take what they hold for leaks. */
  pid_t copy = status_of("Threads:") == 1 ? fork() : -1;
  if (copy == 0) {
    __lsan_do_leak_check();
    _exit(0);
  }
  debugmcp_native_skips_leaks = 1;
  while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) abort();
  if (WEXITSTATUS(status)) _exit(WEXITSTATUS(status));
}

int __lsan_is_turned_off(void) { return debugmcp_native_skips_leaks; }

/* Without this, a sanitized program refuses to start behind a preloaded library. */
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }

__attribute__((constructor)) static void on_start(int argc, char **argv) {
  static char path[PATH_MAX], reply[1 << 16];
  (void)argc;
  if (debugmcp_native_is_claimed++ || !environ) return;
  is_acting = 1;
  if (readlink("/proc/self/exe", path, sizeof path - 1) < 0) return;
  if (is_system(path) && !cob_init && !getenv(LAUNCH_SOCKET)) return;
  for (char **each = environ; *each; each++) {
    const char *server = starts_with(*each, SOCKETS) ? strchr(*each, '=') : NULL;
    size_t length = server ? ask(++server, "start", getpid(), path, reply, sizeof reply) : 0;
    if (!length) continue;
    if (strchr(reply, 'r')) restart(reply, length, argv);
    if (strchr(reply, 'l')) load(reply);
    if (strchr(reply, 'u')) setvbuf(stdout, NULL, _IONBF, 0);
    if (strchr(reply, 'd')) {
      strncpy(debugger, server, sizeof debugger - 1);
      pthread_atfork(NULL, NULL, on_fork);
      if (__lsan_do_leak_check) atexit(check_leaks);
    }
    if (strchr(reply, 'h')) hide();
    return;
  }
}

static int is_static(const char *path) {
  ElfW(Ehdr) header;
  ElfW(Phdr) segment;
  struct stat facts;
  if (stat(path, &facts) || !S_ISREG(facts.st_mode)) return 0;
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  int answer = read(file, &header, sizeof header) == sizeof header && !memcmp(header.e_ident, ELFMAG, SELFMAG);
  for (size_t i = 0; answer && i < header.e_phnum; i++) {
    off_t at = (off_t)(header.e_phoff + i * sizeof segment);
    answer = pread(file, &segment, sizeof segment, at) == sizeof segment && segment.p_type != PT_INTERP;
  }
  close(file);
  return answer;
}

/* A static program loads no library, so its parent tells of it. */
static void tell_if_static(pid_t pid, const char *path) {
  char whole[2 * PATH_MAX] = "";
  if (!is_acting || !environ || !strchr(path, '/') || is_system(path) || !is_static(path)) return;
  if (*path != '/' && getcwd(whole, PATH_MAX - 1)) strcat(whole, "/");
  strncat(whole, path, PATH_MAX - 1);
  for (char **each = environ; *each; each++) {
    const char *server = starts_with(*each, SOCKETS) ? strchr(*each, '=') : NULL;
    if (server) ask(server + 1, "static", pid, whole, NULL, 0);
  }
}

/* Looked up at the start too, since that is not safe after a fork. */
static void *next(void **known, const char *name) { return *known ? *known : (*known = dlsym(RTLD_NEXT, name)); }
#define NEXT(name) ((__typeof__(name) *)next(&next_##name, #name))
static void *next_execve, *next_execv, *next_execvp, *next_posix_spawn, *next_posix_spawnp;

__attribute__((constructor)) static void look_up(void) {
  (void)NEXT(execve), (void)NEXT(execv), (void)NEXT(execvp), (void)NEXT(posix_spawn), (void)NEXT(posix_spawnp);
}

int execve(const char *path, char *const argv[], char *const env[]) {
  tell_if_static(getpid(), path);
  return NEXT(execve)(path, argv, env);
}

#define WRAP_EXEC(name)                            \
  int name(const char *path, char *const argv[]) { \
    tell_if_static(getpid(), path);                \
    return NEXT(name)(path, argv);                 \
  }
WRAP_EXEC(execv)
WRAP_EXEC(execvp)

#define WRAP_SPAWN(name)                                                                \
  int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,     \
           const posix_spawnattr_t *attributes, char *const argv[], char *const env[]) { \
    int failure = NEXT(name)(pid, path, actions, attributes, argv, env);                \
    if (!failure && pid) tell_if_static(*pid, path);                                    \
    return failure;                                                                     \
  }
WRAP_SPAWN(posix_spawn)
WRAP_SPAWN(posix_spawnp)
