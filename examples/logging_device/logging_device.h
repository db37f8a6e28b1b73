// A custom device that prints each op that it is given, and has the CPU run it.
#ifndef KEEN_EXAMPLES_LOGGING_DEVICE_LOGGING_DEVICE_H_
#define KEEN_EXAMPLES_LOGGING_DEVICE_LOGGING_DEVICE_H_

#include <stdio.h>

#include "tensorflow/c/eager/c_api.h"

#define LOGGING_DEVICE "/job:localhost/replica:0/task:0/device:LOG:0"

// Adds LOGGING_DEVICE to the context. `log` must stay open until the context is deleted.
void RegisterLoggingDevice(TFE_Context* context, FILE* log, TF_Status* status);

#endif  // KEEN_EXAMPLES_LOGGING_DEVICE_LOGGING_DEVICE_H_
