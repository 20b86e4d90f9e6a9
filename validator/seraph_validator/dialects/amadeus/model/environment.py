"""The Python environment that the experimental Host gives a package: CPython 3.12 on Windows, pip and the SDK."""

from seraph_validator.dialects.amadeus.model.protocol import SDK_MODULE

PREINSTALLED = ("pip", SDK_MODULE)
_HANDLER_API = """
    ASRRequest AudioChunk CancelledError ContextQuery ContributionError Event Extension MemoryStore RequestContext
    TTSRequest
"""
HANDLER_API = frozenset(_HANDLER_API.split())
"""The classes of the SDK's module, with those that the kit's reference Runner adds."""

_PUBLIC_MODULES = """
    abc aifc antigravity argparse array ast asyncio atexit audioop base64 bdb binascii bisect builtins bz2 cProfile
    calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall concurrent configparser
    contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal difflib dis doctest
    email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc
    genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr
    importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap
    marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path
    numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools pipes pkgutil platform plistlib
    poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri
    random re readline reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal
    site smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse ssl stat statistics
    string stringprep struct subprocess sunau symtable sys sysconfig syslog tabnanny tarfile telnetlib tempfile
    termios textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty
    turtle turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg
    winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo
"""
STANDARD_LIBRARY = frozenset(_PUBLIC_MODULES.split())
"""The public part of `sys.stdlib_module_names` in CPython 3.12, whichever Python runs the check."""

_UNIX_MODULES = "crypt curses fcntl grp nis ossaudiodev posix pty pwd readline resource spwd syslog termios tty"
NOT_ON_WINDOWS = frozenset(_UNIX_MODULES.split())
REMOVED = frozenset({"asynchat", "asyncore", "binhex", "distutils", "formatter", "imp", "smtpd"})
"""Parts of earlier standard libraries."""
