#include "experiment/doctor/doctor.h"

#include "cli/common.h"
#include "render/listings/checkup.h"

namespace m1pmu {
namespace {

struct DoctorArguments {
  CommonOptions common;
  DoctorOptions doctor;
};

ExitStatus run_doctor_command(const DoctorArguments& arguments) {
  const Checkup checkup = run_doctor(arguments.doctor);
  print_result(render_checkup(checkup, arguments.common.format));
  if (!checkup.native_usable && !checkup.perf_usable) return ExitStatus::NoAccess;
  return checkup.count(CheckStatus::Failed) == 0 ? ExitStatus::Done : ExitStatus::SomeFailed;
}

}  // namespace

Action setup_doctor(CLI::App& command) {
  const auto arguments = std::make_shared<DoctorArguments>();
  DoctorOptions& doctor = arguments->doctor;
  add_core_option(command, "--core", doctor.core, "Test only this core type (default: both)");
  command.add_option("--cpu", doctor.cpu, "Test only this CPU")
      ->type_name("N")
      ->check(number_between(0, 65535));
  command.add_flag("--experimental", doctor.experimental,
                   "Also try freezing the counters on overflow, which could hang the machine");
  add_format_options(command, arguments->common);
  return [arguments] { return run_doctor_command(*arguments); };
}

}  // namespace m1pmu
