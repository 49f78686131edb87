function __m1pmu_complete
    set -l typed (commandline -ct)
    m1pmu --complete (commandline -opc)[2..] "$typed"
end
complete -c m1pmu -n __fish_use_subcommand -f
complete -c m1pmu -a '(__m1pmu_complete)'
