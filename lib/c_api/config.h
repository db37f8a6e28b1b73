// What a ConfigProto means for a context.
#ifndef KEEN_LIB_C_API_CONFIG_H_
#define KEEN_LIB_C_API_CONFIG_H_

#include "lib/formats/protos/config.pb.h"
#include "lib/runtime/context/context.h"

namespace keen::c_api {

// The GPUs are the default if the config asks for one, or KEEN_GPU does. Loads no driver.
ContextOptions OptionsFromConfig(const proto::ConfigProto& config);

}  // namespace keen::c_api

#endif  // KEEN_LIB_C_API_CONFIG_H_
