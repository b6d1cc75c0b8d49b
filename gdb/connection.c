#include "gdb/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "emu/base/error.h"
#include "emu/host/blocking.h"

/* A signal that comes just before a wait begins is noticed after this long. */
enum { RECHECK_MILLISECONDS = 1000 };

/* A Unix socket is for its owner alone. Nobody can connect before it listens, so its mode can be
 * set after it is made, without a change to the process's umask. */
static bool keep_private(const struct sockaddr *address)
{
    return address->sa_family != AF_UNIX ||
           chmod(((const struct sockaddr_un *)address)->sun_path, S_IRWXU) == 0;
}

static bool listen_at(Connection *connection, const struct sockaddr *address, socklen_t size)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (fd >= 0 && bind(fd, address, size) == 0 && keep_private(address) && listen(fd, 1) == 0) {
        connection->listener = fd;
        return true;
    }
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return false;
}

/* A run that was killed leaves its socket behind. A datagram socket finds out whether one is still
 * in use without taking the place of the gdb that its owner waits for. */
static bool is_abandoned(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return false;
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool refused = connect(fd, (const struct sockaddr *)address, sizeof *address) != 0 &&
                   errno == ECONNREFUSED;
    close(fd);
    return refused;
}

static bool listen_on_path(Connection *connection, const char *path, GError **error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!*path ||
        g_strlcpy(address.sun_path, path, sizeof address.sun_path) >= sizeof address.sun_path)
        return error_set(error, ERROR_OPTION, "--gdb: a socket's path must have 1 to %zu bytes",
                         sizeof address.sun_path - 1);
    if (is_abandoned(&address))
        unlink(path);
    if (!listen_at(connection, (struct sockaddr *)&address, sizeof address))
        return error_set(error, ERROR_FILE, "--gdb: cannot listen on %s: %s; choose another path",
                         path, errno == EADDRINUSE ? "the file exists" : g_strerror(errno));
    connection->path = g_strdup(path);
    connection->name = g_strdup(path);
    return true;
}

/* Port 0 has become a free one by now. */
static char *name_listener(int listener)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

static bool listen_on_port(Connection *connection, const char *where, GError **error)
{
    const char *colon = strrchr(where, ':'), *port = colon ? colon + 1 : where;
    if (!g_ascii_string_to_unsigned(port, 10, 0, UINT16_MAX, NULL, NULL))
        return error_set(error, ERROR_OPTION,
                         "--gdb takes PORT, HOST:PORT, unix:PATH or stdio, not '%s'", where);
    size_t brackets = *where == '[' && colon && colon[-1] == ']';
    g_autofree char *host = colon && colon > where
                                ? g_strndup(where + brackets, colon - where - 2 * brackets)
                                : g_strdup("127.0.0.1");
    struct addrinfo *found;
    int failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (failure)
        return error_set(error, ERROR_OPTION, "--gdb: cannot find the host '%s': %s", host,
                         gai_strerror(failure));
    for (const struct addrinfo *at = found; at && connection->listener < 0; at = at->ai_next)
        failure = listen_at(connection, at->ai_addr, at->ai_addrlen) ? 0 : errno;
    freeaddrinfo(found);
    if (failure)
        return error_set(error, ERROR_FILE,
                         "--gdb: cannot listen on %s:%s: %s; choose another port or host", host,
                         port, g_strerror(failure));
    connection->name = name_listener(connection->listener);
    return true;
}

static bool use_stdio(Connection *connection, GError **error)
{
    connection->input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    connection->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return (connection->input >= 0 && connection->output >= 0) ||
           error_set(error, ERROR_FILE, "--gdb stdio: %s", g_strerror(errno));
}

/* rvsimt-gdb passes a socket that is bound, and learns that all is well when it listens. */
static bool inherit_socket(Connection *connection, int fd, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISSOCK(status.st_mode))
        return error_set(error, ERROR_OPTION, "--gdb: descriptor %d is not open as a socket", fd);
    connection->listener = fd;
    connection->is_inherited = true;
    return true;
}

bool connection_open(Connection *connection, const char *where, volatile sig_atomic_t *alert,
                     GError **error)
{
    guint64 fd;
    *connection = (Connection){.listener = -1, .input = -1, .output = -1, .alert = alert};
    if (g_str_equal(where, "stdio"))
        return use_stdio(connection, error);
    if (g_str_has_prefix(where, "unix:"))
        return listen_on_path(connection, where + strlen("unix:"), error);
    if (!g_str_has_prefix(where, "fd:") ||
        !g_ascii_string_to_unsigned(where + strlen("fd:"), 10, STDERR_FILENO + 1, INT_MAX, &fd,
                                    NULL))
        return listen_on_port(connection, where, error);
    return inherit_socket(connection, (int)fd, error);
}

static void close_descriptor(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void stop_listening(Connection *connection)
{
    close_descriptor(&connection->listener);
    if (connection->path)
        unlink(connection->path);
    g_clear_pointer(&connection->path, g_free);
    g_clear_pointer(&connection->name, g_free);
}

void connection_close(Connection *connection)
{
    stop_listening(connection);
    close_descriptor(&connection->input);
    close_descriptor(&connection->output);
}

bool connection_accept(Connection *connection, const volatile sig_atomic_t *interrupted)
{
    if (connection->input < 0 && listen(connection->listener, 1) != 0)
        return false;
    while (connection->input < 0) {
        if (*interrupted)
            return false;
        if (blocking_ready(connection->listener, POLLIN, RECHECK_MILLISECONDS))
            connection->input = accept4(connection->listener, NULL, NULL, SOCK_CLOEXEC);
    }
    stop_listening(connection);
    /* rvsimt-gdb has tied this process's life to gdb's. Once gdb is here, it may detach and go. */
    if (connection->is_inherited)
        prctl(PR_SET_PDEATHSIG, 0);
    if (connection->output < 0)
        connection->output = fcntl(connection->input, F_DUPFD_CLOEXEC, 0);
    setsockopt(connection->output, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return true;
}

static bool take_alert(void *context, const siginfo_t *info)
{
    const Connection *connection = context;
    if (info->si_code < POLL_IN || info->si_code > POLL_HUP || info->si_fd != connection->input)
        return false;
    *connection->alert = 1;
    return true;
}

/* F_SETSIG has the signal name its descriptor, which tells it from the host program's own. */
void connection_start_alerts(Connection *connection)
{
    int fd = connection->input;
    connection->claim = (SignalClaim){.number = SIGIO, .take = take_alert, .context = connection};
    signal_claim(&connection->claim);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGIO);
    pthread_sigmask(SIG_UNBLOCK, &wanted, &connection->outer_mask);
    fcntl(fd, F_SETSIG, SIGIO);
    fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()});
    fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_ASYNC);
}

void connection_stop_alerts(Connection *connection)
{
    fcntl(connection->input, F_SETFL, fcntl(connection->input, F_GETFL) & ~O_ASYNC);
    pthread_sigmask(SIG_SETMASK, &connection->outer_mask, NULL);
    signal_unclaim(&connection->claim);
}

bool connection_has_input(const Connection *connection)
{
    return blocking_ready(connection->input, POLLIN, 0);
}

void connection_hang_up(Connection *connection)
{
    enum { GRACE_MILLISECONDS = 200 };
    uint8_t bytes[64];
    if (connection->input >= 0 && blocking_ready(connection->input, POLLIN, GRACE_MILLISECONDS))
        (void)!read(connection->input, bytes, sizeof bytes);
    connection_close(connection);
}

/* The piece is small, since each packet in it may earn a reply of a full packet's size. */
bool connection_receive(Connection *connection, GdbStub *stub, bool wait)
{
    uint8_t bytes[4096];
    if (!blocking_ready(connection->input, POLLIN, wait ? RECHECK_MILLISECONDS : 0))
        return true;
    ssize_t count = read(connection->input, bytes, sizeof bytes);
    if (count > 0)
        gdbstub_receive(stub, bytes, (size_t)count);
    return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

bool connection_send(Connection *connection, GdbStub *stub,
                     const volatile sig_atomic_t *interrupted)
{
    GString *output = gdbstub_output(stub);
    size_t written;
    int failure =
        blocking_write(connection->output, output->str, output->len, &written, interrupted);
    g_string_truncate(output, 0);
    return !failure;
}
