/* Gives any bytes to one of the parsers, and runs what it accepts for a few steps. No file is read
 * or written. The fuzz targets and a quick test share these. */
#ifndef AIESIM_TESTS_SUPPORT_PARSERS_H
#define AIESIM_TESTS_SUPPORT_PARSERS_H

#include "model/finding.h"

enum verdict try_binary(const uint8_t *bytes, size_t size);
/* A scenario with its steps, or a .npy file. */
enum verdict try_scenario(const uint8_t *bytes, size_t size);
enum verdict try_mlir(const uint8_t *bytes, size_t size);
/* The program of a core, which is listed, followed and run. */
enum verdict try_code(const uint8_t *bytes, size_t size);

#endif
