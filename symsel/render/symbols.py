from symsel.algebra.names import variable as variable
