/* Work whose counts are known, for the examples in C and C++. */
#ifndef KNOWN_WORK_H
#define KNOWN_WORK_H

#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct pages {
  char* start;
  size_t page_size;
  size_t size;
};

static inline struct pages map_pages(size_t count) {
  struct pages pages;
  pages.page_size = (size_t)sysconf(_SC_PAGESIZE);
  pages.size = count * pages.page_size;
  pages.start =
      (char*)mmap(NULL, pages.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages.start == MAP_FAILED) abort();
  madvise(pages.start, pages.size, MADV_NOHUGEPAGE);
  return pages;
}

/* One fault for each page. It gives the pages back, so the next call does the same. */
static inline void touch_pages(struct pages pages) {
  for (size_t at = 0; at < pages.size; at += pages.page_size) ((volatile char*)pages.start)[at] = 1;
  madvise(pages.start, pages.size, MADV_DONTNEED);
}

/* Two instructions for each turn, of which there is at least one. */
static inline void spin(uint64_t turns) {
#if defined(__aarch64__)
  __asm__ volatile("1: subs %0, %0, #1\n\tb.ne 1b" : "+r"(turns) : : "cc");
#elif defined(__x86_64__)
  __asm__ volatile("1: dec %0\n\tjnz 1b" : "+r"(turns) : : "cc");
#else
  while (--turns > 0) __asm__ volatile("");
#endif
}

#endif
