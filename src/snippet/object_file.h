#pragma once
namespace m1pmu {
struct ObjectCode;
}
