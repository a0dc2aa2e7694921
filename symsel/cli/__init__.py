"""The command line: arguments in, one library call, a rendered result out."""
