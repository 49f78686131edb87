#compdef m1pmu
compadd -- ${(f)"$(m1pmu --complete "${(@)words[2,CURRENT]}")"}
((CURRENT > 2)) && _files
