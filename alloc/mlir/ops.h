/* Every op and attribute key that the passes know, with the one form that the parser gives each.
 *
 * A form reads: (operands) {attributes} [regions] ^successors -> results. Attributes are KEY_name.
 *   #name      a number: ATTR_INT, or ATTR_VALUE for an SSA value; ir_get_int folds both
 *   name[]     a list
 *   @name      a symbol, as ATTR_STRING
 *   name?      may be absent
 *   direction  enum direction
 *   bundle     enum bundle
 *   action     enum lock_action
 *   packet     a dictionary {pkt_type?, pkt_id?}; with no pkt_id, one is to be assigned
 *   dims       a list of dictionaries {size, stride}, outermost first
 *   pads       a list of dictionaries {const_pad_before, const_pad_after}
 *
 * Whatever else an op's dictionary held is there under its own key, if the key is listed below.
 * Booleans are ATTR_INT. The parser guarantees all that is not marked `?`, with the kind shown. */
#ifndef AIESIM_ALLOC_MLIR_OPS_H
#define AIESIM_ALLOC_MLIR_OPS_H

#define BUNDLE_WORDS "Core DMA FIFO South West North East PLIO NOC Trace TileControl"
enum lock_action { LOCK_ACQUIRE, LOCK_RELEASE, LOCK_ACQUIRE_AT_LEAST };
enum fifo_port { PORT_PRODUCE, PORT_CONSUME };
enum logical_kind { LOGICAL_CORE, LOGICAL_MEM, LOGICAL_SHIM_NOC, LOGICAL_SHIM_PL };
enum predicate {
    CMP_EQ,
    CMP_NE,
    CMP_SLT,
    CMP_SLE,
    CMP_SGT,
    CMP_SGE,
    CMP_ULT,
    CMP_ULE,
    CMP_UGT,
    CMP_UGE
};

/* clang-format off */
#define IR_OPS(X) \
    /* Any other op: (every value it names) {name} [regions] -> results, whose types may be TYPE_OTHER. \
     * arith.cmpf keeps {predicate: a word or a number}; {permutation_map} is there if it was written. */ \
    X(UNKNOWN, "?") \
    X(MODULE, "builtin.module")  /* [devices, scratchpad parameters]; nested modules are flattened */ \
    X(DEVICE, "aie.device")      /* {device: its word, @sym_name} [one block, with no aie.end] */ \
    X(TILE, "aie.tile")          /* {col, row, controller_id?: packet, allocation_scheme?} -> tile */ \
    X(LOGICAL_TILE, "aie.logical_tile") /* {tile_type: enum logical_kind, col?, row?} -> tile */ \
    X(BUFFER, "aie.buffer")      /* (tile) {@sym_name?, address?, mem_bank?, initial_value?: dense} -> memref */ \
    X(EXTERNAL_BUFFER, "aie.external_buffer") /* {@sym_name?, address?} -> memref */ \
    X(LOCK, "aie.lock")          /* (tile) {lockID?, init?, @sym_name?} -> lock */ \
    /* A pass that makes a buffer, lock or dma_start for a fifo sets {@fifoName} on it; on a lock \
     * also {counts}, as in struct named_lock. */ \
    X(USE_LOCK, "aie.use_lock")  /* (lock) {action, #value, blocking?, acq_en?} */ \
    X(CORE, "aie.core")          /* (tile) {link_with?, elf_file?, stack_size?} [blocks] */ \
    X(END, "aie.end") \
    /* Static DMA programs. aie.dma becomes dma_start and blocks; dma_bd_packet becomes {packet}. */ \
    X(MEM, "aie.mem")                 /* (tile) [blocks] */ \
    X(MEMTILE_DMA, "aie.memtile_dma") /* (tile) [blocks] */ \
    X(SHIM_DMA, "aie.shim_dma")       /* (tile) [blocks] */ \
    /* {direction, channel or @endpoint, repeat_count?, pad_value?, out_of_order?, core_pushes?} \
     * ^first BD, ^next start */ \
    X(DMA_START, "aie.dma_start") \
    /* (buffer) {#offset?, #len?, #sizes[]?, #strides[]?, pad_dimensions?: pads, pad_value?, \
     * packet?, bd_id?, #bd_id_val?, next_bd_id?, iteration?: {size, stride, current?}, ...} */ \
    X(DMA_BD, "aie.dma_bd") \
    X(NEXT_BD, "aie.next_bd")                 /* ^next */ \
    X(CORE_PUSH, "aie.dma_push_queue")        /* {direction, channel, #bd_id?, bd_tag?, #repeat_count?} */ \
    X(CORE_POLL, "aie.dma_poll_for_queue_space") /* {direction, channel} */ \
    /* Streams. aiex.multicast and aiex.broadcast_packet become flows and packet flows. */ \
    X(FLOW, "aie.flow") /* (source, dest) {source_bundle, source_channel, dest_bundle, dest_channel} */ \
    X(PACKET_FLOW, "aie.packet_flow")     /* {id, keep_pkt_header?} [sources and dests] */ \
    X(PACKET_SOURCE, "aie.packet_source") /* (tile) {bundle, channel} */ \
    X(PACKET_DEST, "aie.packet_dest")     /* (tile) {bundle, channel} */ \
    X(SWITCHBOX, "aie.switchbox")         /* (tile) [one block] */ \
    X(SHIM_MUX, "aie.shim_mux")           /* (tile) [one block] */ \
    X(CONNECT, "aie.connect")     /* {source_bundle, source_channel, dest_bundle, dest_channel} */ \
    X(AMSEL, "aie.amsel")                 /* {arbiterID, msel} -> amsel */ \
    X(MASTERSET, "aie.masterset")         /* (amsels) {bundle, channel, keep_pkt_header?} */ \
    X(PACKET_RULES, "aie.packet_rules")   /* {bundle, channel} [rules] */ \
    X(RULE, "aie.rule")                   /* (amsel) {mask, value} */ \
    X(PUT_STREAM, "aie.put_stream")       /* (port, value) */ \
    X(GET_STREAM, "aie.get_stream")       /* (port) -> value */ \
    X(PUT_CASCADE, "aie.put_cascade")     /* (value) */ \
    X(GET_CASCADE, "aie.get_cascade")     /* -> value */ \
    X(CASCADE_FLOW, "aie.cascade_flow")   /* (source, dest) */ \
    X(CONFIGURE_CASCADE, "aie.configure_cascade") /* (tile) {inputDir: bundle, outputDir: bundle} */ \
    X(SHIM_ALLOCATION, "aie.shim_dma_allocation") /* (tile) {@sym_name, direction, channel, packet?} */ \
    /* (producer, consumers) {@sym_name, depth: a number or a list, elem_type, consumer_type?, \
     * dimensionsToStream?: dims, dimensionsFromStream?: dims for each consumer, padDimensions?: pads, \
     * initValues[]?: dense, repeat_count? (also for memtile_repeat), transport?: {mode?: word, packet?, \
     * out_of_order?}, prod_port?: {bundle, channel}, cons_ports[]?, release_strategy?: {mode}, ...} */ \
    X(FIFO, "aie.objectfifo") \
    X(FIFO_LINK, "aie.objectfifo.link") /* {@fifoIns[], @fifoOuts[], src_offsets[]?, dst_offsets[]?, mode?: {mode}} */ \
    X(FIFO_ALLOCATE, "aie.objectfifo.allocate") /* (tile) {@symbol} */ \
    X(FIFO_EXTERNAL, "aie.objectfifo.register_external_buffers") /* (tile, buffers) {@symbol} */ \
    /* {@symbol, port?: enum fifo_port, size} -> one memref for each object; subviews are gone */ \
    X(FIFO_ACQUIRE, "aie.objectfifo.acquire") \
    X(FIFO_RELEASE, "aie.objectfifo.release") /* {@symbol, port?, size} */ \
    /* (tile) {@sym_name, depth, elem_type, ...} [segments]. A list of segments becomes ops too. */ \
    X(POOL, "aie.objectfifo.pool") \
    X(SEGMENT, "aie.objectfifo.segment") /* {@sym_name?, offset, size, @produceLock?, @consumeLock?, ...} */ \
    /* Both: (tile) {@sym_name, @pool, drains: 0 or 1, segments[]?: indices into the pool's, ...} */ \
    X(CORE_ENDPOINT, "aie.objectfifo.core_endpoint") \
    X(DMA_ENDPOINT, "aie.objectfifo.dma_endpoint") \
    X(ROUTE_ENDPOINT, "aie.route_endpoint") /* (tile) {@sym_name, bundle, channelIndex?, packet?, fifoName?} */ \
    X(ROUTE, "aie.route")                   /* {@from[], @to[], packet?, keep_pkt_header?} */ \
    /* (tiles, then locks) {@sym_name, channel_dirs[], channel_indices[], lock_inits[], \
     * head_bd_ids[]?, repeat_counts[]?}; there are as many tiles as channel_dirs */ \
    X(REARM_BINDING, "aie.objectfifo_rearm_binding") \
    /* Also for the older ops and functions: {@sym_name} [blocks, the first with arguments; no return] */ \
    X(SEQUENCE, "aie.runtime_sequence") \
    /* (tile) {direction, channel, packet?, #repeat_count?, #bd_id_val?, issue_token?} [BD blocks] -> task */ \
    X(CONFIGURE_TASK, "aiex.dma_configure_task") \
    X(CONFIGURE_TASK_FOR, "aiex.dma_configure_task_for") /* {@symbol, as above} [BD blocks] -> task */ \
    X(START_TASK, "aiex.dma_start_task") /* (task) {#repeat_count?, no_token?, @repeat_parameter?} */ \
    X(AWAIT_TASK, "aiex.dma_await_task") /* (task) */ \
    X(FREE_TASK, "aiex.dma_free_task")   /* (task) */ \
    X(BD_CHAIN, "aie.bd_chain")          /* {@sym_name} [BD blocks; the first has the arguments] */ \
    X(START_CHAIN, "aiex.dma_start_bd_chain") /* (tile, arguments) {@callee, direction, channel} -> task */ \
    X(START_CHAIN_FOR, "aiex.dma_start_bd_chain_for") /* (arguments) {@callee, @symbol} -> task */ \
    X(BD_POOL_POP, "aiex.dma_bd_pool_pop")   /* {column, row, partition[]?: low and high, id?} -> id */ \
    X(BD_POOL_PUSH, "aiex.dma_bd_pool_push") /* {column, row, partition[]?, #bd_id} */ \
    /* (buffer) {#offsets[4], #sizes[4], #strides[4], id, @metadata, packet?, issue_token?, ...} */ \
    X(MEMCPY_ND, "aiex.npu.dma_memcpy_nd") \
    X(DMA_WAIT, "aiex.npu.dma_wait")     /* {@symbol} */ \
    /* These and update_from_scratchpad may have {@buffer} or {column, row}. */ \
    X(WRITE32, "aiex.npu.write32")         /* {#address, #value} */ \
    X(MASKWRITE32, "aiex.npu.maskwrite32") /* {#address, #value, #mask} */ \
    X(MASKPOLL, "aiex.npu.maskpoll")       /* {#address, #value, #mask} */ \
    X(BLOCKWRITE, "aiex.npu.blockwrite")   /* (memref) {#address} */ \
    X(BLOCKWRITE_VALUES, "aiex.npu.blockwrite_values") /* {#address, #values[]} */ \
    X(SYNC, "aiex.npu.sync") /* {#column, #row, #direction, #channel, #column_num, #row_num} */ \
    /* {column, row, direction, channel, #bd_id, #repeat_count?, issue_token?}; from the oldest \
     * spelling, @metadata stands for the first four */ \
    X(PUSH_QUEUE, "aiex.npu.push_queue") \
    X(RTP_WRITE, "aiex.npu.rtp_write")         /* {@buffer, index, #value} */ \
    X(ADDRESS_PATCH, "aiex.npu.address_patch") /* {#addr, arg_idx, #arg_plus} */ \
    X(WRITEBD, "aiex.npu.writebd")             /* {column?, row?, bd_id?, ddr_id?, every field?} */ \
    X(SET_LOCK, "aiex.set_lock")               /* (lock) {#value} */ \
    X(CHANNEL_RESET, "aiex.dma_channel_reset") /* (tile) {direction, channel} */ \
    X(CHANNEL_RESET_FOR, "aiex.dma_channel_reset_for") /* {@symbol} */ \
    X(CORE_RESET, "aiex.core_reset")           /* (tile) */ \
    X(CONTROL_PACKET, "aiex.control_packet")   /* {address, opcode?, stream_id?, data[]?, length?} */ \
    X(ASSERT_FIELD, "aiex.npu.assert_bd_field")         /* {#value, max} */ \
    X(ASSERT_DIVISIBLE, "aiex.npu.assert_bd_divisible") /* {#value, divisor} */ \
    X(PREEMPT, "aiex.npu.preempt")             /* {level?} */ \
    X(LOAD_PDI, "aiex.npu.load_pdi")           /* {@device_ref?, id?} */ \
    X(CONFIGURE, "aiex.configure")             /* {@symbol} [one block] */ \
    X(RUN, "aiex.run")                         /* (arguments) {@callee} */ \
    X(WRITE_CONFIG, "aiex.npu.write_config")     /* {@symbol} */ \
    X(WRITE_TEARDOWN, "aiex.npu.write_teardown") /* {@symbol} */ \
    X(PARAMETER, "aiex.scratchpad_parameter")    /* {@sym_name, elem_type, state_table_idx?, kind?} */ \
    X(READ_PARAMETER, "aiex.read_scratchpad_parameter") /* {@symbol} -> value */ \
    X(WAIT_PARAMETERS, "aiex.wait_scratchpad_parameters") \
    X(SYNC_PARAMETERS, "aiex.sync_scratchpad_parameters_from_host") \
    X(CREATE_SCRATCHPAD, "aiex.npu.create_scratchpad") /* {size} */ \
    /* {func?: enum update_function, state_table_idx, func_arg?, address} */ \
    X(UPDATE_SCRATCHPAD, "aiex.npu.update_from_scratchpad") \
    /* Tracing. Each `key = value` is an attribute; other items are {items[]}, in order. Words, \
     * directions and bundles included, stay strings. */ \
    X(TRACE, "aie.trace")               /* (tile) {@sym_name} [one block] */ \
    X(TRACE_CONFIG, "aie.trace.config") /* (tile) {@sym_name, packet_type?} [one block] */ \
    X(TRACE_MODE, "aie.trace.mode") X(TRACE_EVENT, "aie.trace.event") \
    X(TRACE_PACKET, "aie.trace.packet") X(TRACE_PORT, "aie.trace.port") \
    X(TRACE_START, "aie.trace.start") X(TRACE_STOP, "aie.trace.stop") \
    X(TRACE_COMBO, "aie.trace.combo_event") X(TRACE_EDGE, "aie.trace.edge_event") \
    X(TRACE_REG, "aie.trace.reg") X(TRACE_HOST_CONFIG, "aie.trace.host_config") \
    X(TRACE_START_CONFIG, "aie.trace.start_config") /* {@symbol} */ \
    X(EVENT, "aie.event") /* also aie.debug: neither does anything that is simulated */ \
    /* From here on, operands, results and regions are as in MLIR. The affine and index dialects \
     * become these ops, and implicit yields are there. */ \
    X(FUNC, "func.func")     /* {@sym_name} [blocks; none in a declaration] */ \
    X(CALL, "func.call")     /* (arguments) {@callee} -> results */ \
    X(RETURN, "func.return") /* (values) */ \
    X(FOR, "scf.for")        /* (lower, upper, step, inits) [one block (index, carried)] -> results */ \
    X(IF, "scf.if")          /* (condition) [then] [else: perhaps no block] -> results */ \
    X(WHILE, "scf.while")    /* (inits) [before] [after] -> results */ \
    X(CONDITION, "scf.condition")       /* (condition, values) */ \
    X(INDEX_SWITCH, "scf.index_switch") /* (index) {cases[]} [default] [each case] -> results */ \
    X(EXECUTE_REGION, "scf.execute_region") /* [blocks] -> results */ \
    X(YIELD, "scf.yield")    /* (values) */ \
    X(BR, "cf.br")           /* ^next */ \
    X(COND_BR, "cf.cond_br") /* (condition) ^then, ^else */ \
    X(SWITCH, "cf.switch")   /* (flag) {cases[]} ^default, ^each case */ \
    X(ASSERT, "cf.assert")   /* (condition) {msg?} */ \
    X(CONSTANT, "arith.constant") /* {value: ATTR_INT, ATTR_FLOAT, ATTR_DENSE or ATTR_OTHER} -> value */ \
    /* Integer ops (a, b) -> value, from ADDI to CMPI. On vectors, the result's type says so. */ \
    X(ADDI, "arith.addi") X(SUBI, "arith.subi") X(MULI, "arith.muli") \
    X(DIVSI, "arith.divsi") X(DIVUI, "arith.divui") X(REMSI, "arith.remsi") X(REMUI, "arith.remui") \
    X(CEILDIVSI, "arith.ceildivsi") X(CEILDIVUI, "arith.ceildivui") X(FLOORDIVSI, "arith.floordivsi") \
    X(ANDI, "arith.andi") X(ORI, "arith.ori") X(XORI, "arith.xori") \
    X(SHLI, "arith.shli") X(SHRSI, "arith.shrsi") X(SHRUI, "arith.shrui") \
    X(MINSI, "arith.minsi") X(MAXSI, "arith.maxsi") X(MINUI, "arith.minui") X(MAXUI, "arith.maxui") \
    X(CMPI, "arith.cmpi")     /* {predicate} */ \
    X(SELECT, "arith.select") /* (condition, a, b) -> value */ \
    /* Casts (a) -> value, from EXTSI to BITCAST. */ \
    X(EXTSI, "arith.extsi") X(EXTUI, "arith.extui") X(TRUNCI, "arith.trunci") \
    X(INDEX_CAST, "arith.index_cast") X(INDEX_CASTUI, "arith.index_castui") X(BITCAST, "arith.bitcast") \
    X(GLOBAL, "memref.global")         /* {@sym_name, elem_type: its memref, initial_value?: dense} */ \
    X(GET_GLOBAL, "memref.get_global") /* {@symbol} -> memref */ \
    X(ALLOC, "memref.alloc")           /* also alloca: (sizes) -> memref */ \
    X(LOAD, "memref.load")             /* (memref, indices) -> value */ \
    X(STORE, "memref.store")           /* (value, memref, indices) */ \
    X(COPY, "memref.copy")             /* (source, target) */ \
    X(SUBVIEW, "memref.subview")       /* (memref) {#offsets[], #sizes[], #strides[]} -> memref */ \
    X(REINTERPRET_CAST, "memref.reinterpret_cast") /* (memref) {#offsets[1], #sizes[], #strides[]} -> memref */ \
    X(VIEW, "memref.view")             /* (memref, byte shift, sizes) -> memref */ \
    /* Also collapse_shape, expand_shape, memory_space_cast and assume_alignment: the same bytes \
     * under another type. (memref) -> memref */ \
    X(MEMREF_CAST, "memref.cast")

#define IR_KEYS(X) \
    X(sym_name) X(name) X(device) X(symbol) X(callee) X(items) X(elem_type) X(consumer_type) \
    X(col) X(column) X(row) X(tile_type) X(controller_id) X(allocation_scheme) X(reserved_bd_ids) \
    X(address) X(mem_bank) X(aligned) X(initial_value) X(lockID) X(init) X(counts) X(action) \
    X(value) X(values) X(mask) X(blocking) X(acq_en) X(link_with) X(link_files) X(link_merge_files) \
    X(elf_file) X(stack_size) X(dynamic_objfifo_lowering) X(emit_parameter_sync_preamble) \
    X(direction) X(channel) X(endpoint) X(repeat_count) X(pad_value) X(loop) \
    X(out_of_order) X(core_pushes) X(offset) X(len) X(offsets) X(sizes) X(strides) X(size) \
    X(stride) X(current) X(dimensions) X(pad_dimensions) X(const_pad_before) X(const_pad_after) \
    X(packet) X(pkt_type) X(pkt_id) X(bd_id) X(bd_id_val) X(next_bd_id) X(burst_length) \
    X(iteration) X(offset_parameter) X(offset_state_table_idx) X(length_parameter) X(length_unit) \
    X(length_state_table_idx) X(length_core_encoded) X(size_parameter) X(size_state_table_idx) \
    X(axcache) X(out_of_order_id) X(bd_tag) X(out_of_order_tag) X(bundle) X(source_bundle) \
    X(source_channel) X(dest_bundle) X(dest_channel) X(id) X(keep_pkt_header) X(priority_route) \
    X(is_ctrl_pkt_overlay) X(arbiterID) X(msel) X(inputDir) X(outputDir) X(plio) X(depth) \
    X(dimensionsToStream) X(dimensionsFromStream) X(initValues) X(via_DMA) X(via_shared_mem) \
    X(memtile_repeat) X(disable_synchronization) X(padDimensions) X(padValue) X(iter_count) \
    X(aie_stream) X(aie_stream_port) X(prod_dma_channel) X(cons_dma_channels) X(packet_id) \
    X(transport) X(prod_port) X(cons_ports) X(release_strategy) X(mode) X(fifoIns) X(fifoOuts) \
    X(src_offsets) X(dst_offsets) X(port) X(segments) X(buffers) X(locks) X(repeatCount) \
    X(disableSynchronization) X(fifoName) X(contiguous) X(zeroObjects) X(produceLock) \
    X(consumeLock) X(manualFill) X(manualDrain) X(pool) X(drains) X(core_push) X(bd_tags) \
    X(channelIndex) X(iterCount) X(dispatch) X(dispatchPackets) X(turns) X(from) X(to) \
    X(channel_dirs) X(channel_indices) X(lock_inits) X(head_bd_ids) X(repeat_counts) \
    X(issue_token) X(no_token) X(repeat_parameter) X(repeat_state_table_idx) X(alloc) X(partition) \
    X(metadata) X(buffer) X(index) X(column_num) X(row_num) X(addr) X(arg_idx) X(arg_plus) \
    X(ddr_id) X(buffer_length) X(buffer_offset) X(enable_packet) X(packet_type) X(d0_size) \
    X(d0_stride) X(d1_size) X(d1_stride) X(d2_size) X(d2_stride) X(iteration_current) \
    X(iteration_size) X(iteration_stride) X(next_bd) X(use_next_bd) X(valid_bd) X(lock_rel_val) \
    X(lock_rel_id) X(lock_acq_enable) X(lock_acq_val) X(lock_acq_id) X(d0_zero_before) \
    X(d1_zero_before) X(d2_zero_before) X(d0_zero_after) X(d1_zero_after) X(d2_zero_after) \
    X(opcode) X(stream_id) X(data) X(length) X(max) X(divisor) X(allow_unit) X(level) X(device_ref) \
    X(expand_mode) X(state_table_idx) X(kind) X(min_value) X(max_value) X(offset_multiple) \
    X(func) X(func_arg) X(type) X(event) X(label) X(broadcast) X(trigger) X(register) X(field) \
    X(buffer_size) X(routing) X(egress_shim_col) X(reuse_output_buffer) X(slot) X(eventA) X(logic) X(eventB) \
    X(unsignedCmp) X(cases) X(msg) X(predicate) X(constant) \
    X(permutation_map) X(operandSegmentSizes) X(case_operand_segments)
/* clang-format on */

#define IR_OP_ENUM(id, name) IR_##id,
enum ir_kind { IR_OPS(IR_OP_ENUM) IR_KIND_COUNT };

#define IR_KEY_ENUM(name) KEY_##name,
enum ir_key { KEY_NONE, IR_KEYS(IR_KEY_ENUM) KEY_COUNT };

#endif
