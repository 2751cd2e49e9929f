/* AIE2's register fields (AM025), spelled out apart from the product's description of them. */
#ifndef AIESIM_TESTS_SUPPORT_AIE2_FIELDS_H
#define AIESIM_TESTS_SUPPORT_AIE2_FIELDS_H

#include "model/registers.h"

#define CONTROL_RESET BIT(1)        /* a shim has no reset: there it pauses memory traffic */
#define CONTROL_PAUSE_STREAM BIT(2) /* shim only */
#define CONTROL_OUT_OF_ORDER BIT(3)
#define CONTROL_COMPRESSION BIT(4)
#define CONTROL_CONTROLLER_ID BITS(15, 8)
#define CONTROL_FINISH_ON_TLAST BITS(17, 16)

#define QUEUE_REPEAT BITS(23, 16) /* runs, minus 1 */
#define QUEUE_TOKEN BIT(31)

#define STATUS_STATE BITS(1, 0)
#define STATUS_STALLED_ACQUIRE BIT(2)
#define STATUS_STALLED_RELEASE BIT(3)
#define STATUS_STALLED_STREAM BIT(4)
#define STATUS_STALLED_TOKEN BIT(5)
#define STATUS_ERROR_LOCK BIT(8)
#define STATUS_ERROR_MEMORY BIT(9)
#define STATUS_ERROR_BD_UNAVAILABLE BIT(10)
#define STATUS_ERROR_BD_INVALID BIT(11)
#define STATUS_ERROR_LENGTH BIT(12)
#define STATUS_OVERFLOW BIT(18)
#define STATUS_RUNNING BIT(19)
#define STATUS_QUEUE_SIZE BITS(22, 20)
#define STATUS_BD BITS(29, 24)
#define STATUS_BUSY (STATUS_QUEUE_SIZE | STATUS_RUNNING | BITS(5, 2))

#define COUNT_POP_WORDS BITS(17, 0)
#define COUNT_POP_BD BITS(29, 24)
#define COUNT_POP_LAST BIT(30)
#define COUNT_POP_VALID BIT(31)

#define LOCK_VALUE BITS(5, 0)

#define PORT_ENABLE BIT(31)
#define PORT_PACKET BIT(30)
#define MASTER_DROP_HEADER BIT(7)
#define MASTER_SLAVE BITS(4, 0)   /* circuit mode */
#define MASTER_ARBITER BITS(2, 0) /* packet mode */
#define MASTER_SELECTS BITS(6, 3) /* packet mode: a bit for each select value */
#define SLOT_ID BITS(28, 24)
#define SLOT_MASK BITS(20, 16)
#define SLOT_ENABLE BIT(8)
#define SLOT_SELECT BITS(5, 4)
#define SLOT_ARBITER BITS(2, 0)
#define MERGE_ENABLE BIT(0)

#define CORE_ENABLE BIT(0)
#define CORE_RESET BIT(1)
#define CORE_DONE BIT(20)

#endif
