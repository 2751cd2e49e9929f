#include "load/binary/product.h"

static bool read_by_kind(struct product *product, struct findings *findings)
{
    const struct input_file *file = product->file;
    switch (file->kind) {
    case FILE_STREAM:
        return read_stream(product, &file->words, findings);
    case FILE_CDO:
        return read_cdo(product, &file->words, findings);
    case FILE_PDI:
        return read_pdi(product, &file->words, findings);
    case FILE_XCLBIN:
        return read_xclbin(product, findings);
    case FILE_ELF:
        return read_elf(product, findings);
    case FILE_CORE_ELF:
        return read_core_elf(product, findings);
    case FILE_CONTROL_PACKETS:
        product->packets = file->words;
        return check_control_packets(&file->words, findings);
    case FILE_UNKNOWN:
        return refuse_unknown_file(file, findings);
    default:
        return refuse_input(findings, file_origin(findings->arena, file),
                            "this is %s, where instructions or a configuration are needed",
                            file_kind_name(file->kind));
    }
}

const struct product *product_read(const struct input_file *file, struct findings *findings)
{
    struct product *product = ARENA_NEW(findings->arena, struct product);
    product->file = file;
    return read_by_kind(product, findings) ? product : NULL;
}
