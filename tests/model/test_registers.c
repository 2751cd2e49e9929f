/* Offsets and bits are spelled out here, apart from the tables under test. */
#include "model/actor.h"
#include "model/bd.h"
#include "model/ports.h"
#include "tests/support/npu.h"
#include "tests/support/test.h"

TEST(addresses_decode_by_row)
{
    assert_int_equal(reg_decode(SHIM_SPEC, 0x1F000).kind, REG_MUX);
    assert_int_equal(reg_decode(CORE_SPEC, 0x1F000).kind, REG_LOCK);
    struct reg queue = reg_decode(MEM_SPEC, 0xA064C);
    assert_true(queue.kind == REG_QUEUE && queue.direction == MM2S && queue.index == 3);
    assert_int_equal(reg_decode(SHIM_SPEC, 0x1D000 + 16 * 0x20).kind, REG_CONTROL);
    assert_int_equal(reg_decode(CORE_SPEC, 0x1D018).kind, REG_UNKNOWN);
    struct reg request = reg_decode(SHIM_SPEC, 0x43BFC);
    assert_true(request.index == 14 && (request.word & LOCK_REQUEST_ACQUIRE));
    assert_int_equal(lock_operand(request.word), -1);
}

TEST(offsets_invert_decoding)
{
    for (enum tile_kind kind = 0; kind < TILE_KINDS; kind++)
        for (uint32_t offset = 0; offset < 0x100000; offset += 4) {
            struct reg reg = reg_decode(aie2.tiles[kind], offset);
            if (reg.kind != REG_UNKNOWN && reg.kind < REG_TILE_CONTROL)
                assert_int_equal(reg_offset(aie2.tiles[kind], reg), offset);
        }
}

TEST(bd_fields_lie_where_documented)
{
    const uint32_t core_bd[BD_WORDS] = {0x00400008, 0, 0, 0, 0, 0x0E043FE0};
    assert_int_equal(bd_get(CORE_SPEC, core_bd, BD_ADDRESS), 256);
    assert_int_equal(bd_get(CORE_SPEC, core_bd, BD_NEXT), 1);
    assert_int_equal(lock_operand(bd_get(CORE_SPEC, core_bd, BD_ACQUIRE_VALUE)), -1);
}

TEST(ports_have_their_documented_indices)
{
    assert_int_equal(port_index(SHIM_SPEC, SLAVE, (struct port){BUNDLE_SOUTH, 7}), 9);
    assert_int_equal(port_index(MEM_SPEC, MASTER, (struct port){BUNDLE_EAST, 0}), -1);
    assert_int_equal(port_at(CORE_SPEC, SLAVE, 24).bundle, BUNDLE_TRACE);
    assert_int_equal(port_at(MEM_SPEC, SLAVE, 6).bundle, BUNDLE_CONTROL);
}

TEST(actors_read_back_from_their_text)
{
    const char *names[] = {"controller", "core 3,4", "mem 7,1 MM2S 5", "control port 0,2",
                           "far end of shim 1,0 S2MM 1"};
    actor_id actor;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_string_equal(actor_parse(names[i], &actor), "");
        assert_string_equal(actor_text(REAL_NPU, actor).text, names[i]);
    }
    assert_null(actor_parse("shim 0,0 MM2S 2", &actor));
    assert_null(actor_parse("mem 0,0 MM2S 0", &actor));
}
