// Preloaded into a broker or an engine, this keeps what a power cut would leave of each file: its contents
// at its last sync. They go in the folder $SYNCED, named after the file's inode.
// While the file $SYNCED/stalled exists, a sync waits, and says so by making $SYNCED/waiting.
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void wait_while_stalled(const char *folder) {
  char stalled[PATH_MAX], waiting[PATH_MAX];
  snprintf(stalled, sizeof stalled, "%s/stalled", folder);
  snprintf(waiting, sizeof waiting, "%s/waiting", folder);
  if (access(stalled, F_OK) == 0) close(creat(waiting, 0600));
  while (access(stalled, F_OK) == 0) usleep(1000);
}

// Room that is only reserved is skipped.
static void copy(int from, int to, off_t size) {
  char block[65536];
  for (off_t at = 0; (at = lseek(from, at, SEEK_DATA)) >= 0;) {
    ssize_t got = pread(from, block, sizeof block, at);
    if (got <= 0 || pwrite(to, block, got, at) != got) break;
    at += got;
  }
  if (ftruncate(to, size)) abort();
}

int fsync(int file) {
  const char *folder = getenv("SYNCED");
  char source[PATH_MAX], kept[PATH_MAX], pin[PATH_MAX];
  struct stat about;
  if (fstat(file, &about) || !S_ISREG(about.st_mode)) return 0;
  wait_while_stalled(folder);
  snprintf(source, sizeof source, "/proc/self/fd/%d", file);
  snprintf(kept, sizeof kept, "%s/%lu", folder, about.st_ino);
  snprintf(pin, sizeof pin, "%s/%lu.link", folder, about.st_ino);
  linkat(AT_FDCWD, source, AT_FDCWD, pin, AT_SYMLINK_FOLLOW);  // so that no later file gets this inode
  int from = open(source, O_RDONLY), to = open(kept, O_WRONLY | O_CREAT, 0600);
  if (from < 0 || to < 0) abort();
  copy(from, to, about.st_size);
  close(from);
  close(to);
  return 0;
}

int fdatasync(int file) { return fsync(file); }
