"""Imported last by a host that has TVM, to do once what each of its workers would otherwise repeat.

TVMScript's parser calls `inspect.stack` for every function. That resolves the path of each loaded module the
first time, for a tenth of a second, and searches them all again for each frame that has no file.
"""

import inspect

inspect.getmodule(inspect.currentframe())
inspect.modulesbyfile["<ast>"] = ""  # the parser's name for what it evaluates, which is in no module
