/**
 * The names of functions and objects in the libraries of C and POSIX, and those that GCC or clang treats as built in.
 * To define one is to replace the library's for the whole program, or to have calls of it folded as the library's.
 */

const setOf = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

/** Each has a form for every floating-point type, as `sin` has `sinf` and `sinf128`. */
const MATH = setOf(`
  acos acosh acospi asin asinh asinpi atan atan2 atan2pi atanh atanpi cabs cacos cacosh canonicalize carg casin casinh
  catan catanh cbrt ccos ccosh ceil cexp cimag clog clog10 compoundn conj copysign cos cosh cospi cpow cproj creal
  csin csinh csqrt ctan ctanh drem erf erfc exp exp10 exp10m1 exp2 exp2m1 expm1 fabs fdim finite floor fma fmax
  fmaximum fmaximum_mag fmaximum_mag_num fmaximum_num fmin fminimum fminimum_mag fminimum_mag_num fminimum_num fmod
  frexp fromfp fromfpx gamma hypot ilogb isinf isnan j0 j1 jn ldexp lgamma llogb llrint llround log log10 log10p1
  log1p log2 log2p1 logb logp1 lrint lround modf nan nearbyint nextafter nextdown nexttoward nextup pow pow10 pown
  powr remainder remquo rint rootn round roundeven rsqrt scalb scalbln scalbn signbit significand sin sincos sinh
  sinpi sqrt tan tanh tanpi tgamma trunc ufromfp ufromfpx y0 y1 yn`);

const OTHERS = setOf(`
  a64l abort abs accept accept4 access aio_cancel aio_error aio_fsync aio_read aio_return aio_suspend aio_write alarm
  aligned_alloc alloca alphasort asctime asprintf assert at_quick_exit atexit atof atoi atol atoll atomic_flag_clear
  atomic_flag_clear_explicit atomic_flag_test_and_set atomic_flag_test_and_set_explicit atomic_signal_fence
  atomic_thread_fence bcmp bcopy bind bind_textdomain_codeset bindtextdomain brk bsd_signal bsearch btowc bzero
  c16rtomb c32rtomb c8rtomb call_once calloc catclose catgets catopen cfgetispeed cfgetospeed cfsetispeed cfsetospeed
  chdir chmod chown clearerr clock clock_getcpuclockid clock_getres clock_gettime clock_nanosleep clock_settime close
  closedir closelog cnd_broadcast cnd_destroy cnd_init cnd_signal cnd_timedwait cnd_wait confstr connect creat crypt
  ctermid ctime daddl daylight dcgettext dcngettext ddivl dfmal dgettext difftime dirfd dirname div dladdr dlclose
  dlerror dlopen dlsym dmull dngettext dprintf drand48 dsqrtl dsubl dup dup2 dup3 duplocale ecvt encrypt endgrent
  endhostent endnetent endprotoent endpwent endservent endutxent environ erand48 errno execl execle execlp execv
  execve execvp exit faccessat fadd faddl fchdir fchmod fchmodat fchown fchownat fclose fcntl fcvt fdatasync fdiv
  fdivl fdopen fdopendir feclearexcept fegetenv fegetexceptflag fegetmode fegetround feholdexcept feof feraiseexcept
  ferror fesetenv fesetexcept fesetexceptflag fesetmode fesetround fetestexcept fetestexceptflag feupdateenv fexecve
  fflush ffma ffmal ffs ffsimax ffsl ffsll fgetc fgetpos fgets fgetwc fgetws fileno flockfile fmemopen fmtmsg fmul
  fmull fnmatch fopen fork fpathconf fpclassify fprintf fputc fputs fputwc fputws fread free free_aligned_sized
  free_sized freeaddrinfo freelocale freopen fscanf fseek fseeko fsetpos fsqrt fsqrtl fstat fstatat fstatvfs fsub
  fsubl fsync ftell ftello ftok ftruncate ftrylockfile ftw funlockfile futimens fwide fwprintf fwrite fwscanf
  gai_strerror gcvt getaddrinfo getc getchar getcontext getcwd getdate getdate_err getdelim getegid getentropy getenv
  geteuid getgid getgrent getgrgid getgrnam getgroups gethostbyaddr gethostbyname gethostent gethostid gethostname
  getitimer getline getlocalename getlocalename_l getlogin getnameinfo getnetbyaddr getnetbyname getnetent getopt
  getpeername getpgid getpgrp getpid getppid getpriority getprotobyname getprotobynumber getprotoent getpwent getpwnam
  getpwuid getresgid getresuid getrlimit getrusage gets getservbyname getservbyport getservent getsid getsockname
  getsockopt getsubopt gettext gettimeofday getuid getutxent getutxid getutxline getwc getwchar getwd glob globfree
  gmtime grantpt hcreate hdestroy hsearch htonl htons iconv iconv_close iconv_open if_freenameindex if_indextoname
  if_nameindex if_nametoindex imaxabs imaxdiv in6addr_any in6addr_loopback index inet_addr inet_lnaof inet_makeaddr
  inet_netof inet_network inet_ntoa inet_ntop inet_pton initstate insque ioctl isalnum isalpha isascii isatty isblank
  iscntrl isdigit isfinite isgraph isgreater isgreaterequal isless islessequal islessgreater islower isnormal isprint
  ispunct isspace isunordered isupper iswalnum iswalpha iswblank iswcntrl iswctype iswdigit iswgraph iswlower iswprint
  iswpunct iswspace iswupper iswxdigit isxdigit jrand48 kill killpg l64a labs lchown lcong48 ldiv lfind link linkat
  lio_listio listen llabs lldiv localeconv localtime lockf longjmp lrand48 lsearch lseek lstat makecontext malloc
  mblen mbrlen mbrtoc16 mbrtoc32 mbrtoc8 mbrtowc mbsinit mbsnrtowcs mbsrtowcs mbstowcs mbtowc memalign memccpy memchr
  memcmp memcpy memmem memmove mempcpy memset memset_explicit mkdir mkdirat mkdtemp mkfifo mkfifoat mknod mknodat
  mkostemp mkstemp mktemp mktime mlock mlockall mmap mprotect mq_close mq_getattr mq_notify mq_open mq_receive mq_send
  mq_setattr mq_timedreceive mq_timedsend mq_unlink mrand48 msgctl msgget msgrcv msgsnd msync mtx_destroy mtx_init
  mtx_lock mtx_timedlock mtx_trylock mtx_unlock munlock munlockall munmap nanosleep newlocale nftw ngettext nice
  nl_langinfo nrand48 ntohl ntohs open open_memstream open_wmemstream openat opendir openlog optarg opterr optind
  optopt pathconf pause pclose perror pipe pipe2 poll popen ppoll pread printf pselect psiginfo psignal ptsname putc
  putchar putenv puts pututxline putwc putwchar pwrite qsort quick_exit raise rand random read readdir readlink
  readlinkat readv realloc reallocarray realpath recv recvfrom recvmsg regcomp regerror regexec regfree remove remque
  rename renameat rewind rewinddir rindex rmdir savectx sbrk scandir scanf sched_get_priority_max
  sched_get_priority_min sched_getparam sched_getscheduler sched_rr_get_interval sched_setparam sched_setscheduler
  sched_yield secure_getenv seed48 seekdir select sem_close sem_destroy sem_getvalue sem_init sem_open sem_post
  sem_timedwait sem_trywait sem_unlink sem_wait semctl semget semop send sendmsg sendto setbuf setcontext setegid
  setenv seteuid setgid setgrent sethostent setitimer setjmp setkey setlocale setlogmask setnetent setpgid setpgrp
  setpriority setprotoent setpwent setregid setresgid setresuid setreuid setrlimit setservent setsid setsockopt
  setstate setuid setutxent setvbuf shm_open shm_unlink shmat shmctl shmdt shmget shutdown sig2str sigaction sigaddset
  sigaltstack sigdelset sigemptyset sigfillset sighold sigignore siginterrupt sigismember siglongjmp signal signgam
  sigpause sigpending sigprocmask sigqueue sigrelse sigset sigsetjmp sigsuspend sigtimedwait sigwait sigwaitinfo sleep
  snprintf sockatmark socket socketpair sprintf srand srand48 srandom sscanf stat statvfs stderr stdin stdout stpcpy
  stpncpy str2sig strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strerror strfmon strfromd strfromf
  strfroml strftime strlcat strlcpy strlen strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strptime
  strrchr strsignal strspn strstr strtod strtof strtoimax strtok strtol strtold strtoll strtoul strtoull strtoumax
  strxfrm swab swapcontext swprintf swscanf symlink symlinkat sync sysconf syslog system tcdrain tcflow tcflush
  tcgetattr tcgetpgrp tcgetsid tcsendbreak tcsetattr tcsetpgrp tdelete telldir tempnam textdomain tfind thrd_create
  thrd_current thrd_detach thrd_equal thrd_exit thrd_join thrd_sleep thrd_yield time timegm timer_create timer_delete
  timer_getoverrun timer_gettime timer_settime times timespec_get timespec_getres timezone tmpfile tmpnam toascii
  tolower toupper towctrans towlower towupper truncate tsearch tss_create tss_delete tss_get tss_set ttyname twalk
  tzname tzset ualarm ulimit umask uname ungetc ungetwc unlink unlinkat unlockpt unsetenv uselocale usleep utime
  utimensat utimes va_arg va_copy va_end va_start valloc vasprintf vdprintf vfork vfprintf vfscanf vfwprintf vfwscanf
  vprintf vscanf vsnprintf vsprintf vsscanf vswprintf vswscanf vwprintf vwscanf wait waitid waitpid wcpcpy wcpncpy
  wcrtomb wcscasecmp wcscat wcschr wcscmp wcscoll wcscpy wcscspn wcsdup wcsftime wcslcat wcslcpy wcslen wcsncasecmp
  wcsncat wcsncmp wcsncpy wcsnlen wcsnrtombs wcspbrk wcsrchr wcsrtombs wcsspn wcsstr wcstod wcstof wcstoimax wcstok
  wcstol wcstold wcstoll wcstombs wcstoul wcstoull wcstoumax wcswcs wcswidth wcsxfrm wctob wctomb wctrans wctype
  wcwidth wmemchr wmemcmp wmemcpy wmemmove wmemset wordexp wordfree wprintf write writev wscanf`);

/** Many have a form that is reentrant, takes a locale, or takes no lock. */
const FORM = /_(r|l|unlocked)$/;
const FLOAT_TYPE = /(f|l|f(16|32|64|128)x?|d(32|64|128))$/;
const FAMILY = /^(pthread|posix|stdc)_/;

export function isLibraryName(name: string): boolean {
  const stem = name.replace(FORM, "");
  return OTHERS.has(stem) || MATH.has(stem) || MATH.has(stem.replace(FLOAT_TYPE, "")) || FAMILY.test(name);
}
