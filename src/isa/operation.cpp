#include "isa/operation.h"

#include <array>
#include <utility>

namespace m1pmu {
namespace {

constexpr auto kKindNames =
    std::to_array<std::string_view>({"unknown", "integer", "simd", "load", "store", "atomic",
                                     "prefetch", "branch", "barrier", "hint", "system"});
static_assert(kKindNames.size() == kKindCount);

constexpr auto kOperationNames = std::to_array<std::string_view>({"unknown",
                                                                  "add",
                                                                  "add_carry",
                                                                  "logic",
                                                                  "move",
                                                                  "move_immediate",
                                                                  "move_keep",
                                                                  "address",
                                                                  "shift",
                                                                  "bitfield",
                                                                  "bitfield_insert",
                                                                  "extract",
                                                                  "bit_count",
                                                                  "select",
                                                                  "conditional_compare",
                                                                  "flag_update",
                                                                  "flag_convert",
                                                                  "multiply",
                                                                  "multiply_add",
                                                                  "divide",
                                                                  "crc",
                                                                  "pointer_sign",
                                                                  "pointer_authenticate",
                                                                  "pointer_strip",
                                                                  "vector_move",
                                                                  "vector_zero",
                                                                  "vector_immediate",
                                                                  "vector_logic",
                                                                  "vector_add",
                                                                  "vector_compare",
                                                                  "vector_absolute",
                                                                  "vector_accumulate",
                                                                  "vector_saturate",
                                                                  "vector_shift",
                                                                  "vector_shift_round",
                                                                  "vector_narrow",
                                                                  "vector_narrow_compute",
                                                                  "vector_bit_count",
                                                                  "vector_permute",
                                                                  "vector_table",
                                                                  "vector_reduce",
                                                                  "vector_multiply",
                                                                  "vector_multiply_add",
                                                                  "polynomial_multiply",
                                                                  "aes",
                                                                  "aes_mix",
                                                                  "sha_schedule",
                                                                  "sha_schedule_finish",
                                                                  "sha1_hash",
                                                                  "sha256_hash",
                                                                  "sha512_hash",
                                                                  "float_move",
                                                                  "float_add",
                                                                  "float_compare_lanes",
                                                                  "float_reduce",
                                                                  "float_multiply",
                                                                  "float_multiply_add",
                                                                  "float_divide",
                                                                  "float_square_root",
                                                                  "float_estimate",
                                                                  "float_round",
                                                                  "float_convert",
                                                                  "float_compare",
                                                                  "float_conditional_compare",
                                                                  "float_select",
                                                                  "move_to_vector",
                                                                  "insert_to_vector",
                                                                  "convert_to_vector",
                                                                  "move_to_integer",
                                                                  "convert_to_integer",
                                                                  "load",
                                                                  "store",
                                                                  "compare_and_swap",
                                                                  "swap",
                                                                  "atomic_update",
                                                                  "prefetch",
                                                                  "branch",
                                                                  "memory_barrier",
                                                                  "sync_barrier",
                                                                  "instruction_barrier",
                                                                  "speculation_barrier",
                                                                  "nop",
                                                                  "clear_exclusive",
                                                                  "read_flags",
                                                                  "write_flags",
                                                                  "read_system",
                                                                  "write_system",
                                                                  "cache_maintenance",
                                                                  "zero_block",
                                                                  "exception"});
static_assert(kOperationNames.size() == kOperationCount);

// Operations are declared in runs of one kind.
constexpr auto kLastOperationOfKind = std::to_array<std::pair<Operation, Kind>>({
    {Operation::Unknown, Kind::Unknown},
    {Operation::PointerStrip, Kind::Integer},
    {Operation::ConvertToInteger, Kind::Simd},
    {Operation::Load, Kind::Load},
    {Operation::Store, Kind::Store},
    {Operation::AtomicUpdate, Kind::Atomic},
    {Operation::Prefetch, Kind::Prefetch},
    {Operation::Branch, Kind::Branch},
    {Operation::SpeculationBarrier, Kind::Barrier},
    {Operation::Nop, Kind::Hint},
});

}  // namespace

Kind kind_of(Operation operation) {
  for (const auto& [last, kind] : kLastOperationOfKind) {
    if (operation <= last) {
      return kind;
    }
  }
  return Kind::System;
}

std::string_view name_of(Kind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

std::string_view name_of(Operation operation) {
  return kOperationNames.at(static_cast<std::size_t>(operation));
}

}  // namespace m1pmu
