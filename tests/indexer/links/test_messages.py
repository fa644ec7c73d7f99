"""Events, jobs and remote calls are linked to the functions that handle them."""

from support.inline import InlineProject
from support.links import check_links


def test_strings_and_constants_on_any_bus():
    check_links(
        """
    # file: names.js
    export const Names = { PAID: 'order:paid' }
    export const SHIPPED = 'order:shipped'
    # file: listen.js
    import { Names, SHIPPED } from './names'
    class Mailer {
      start() {
        bus.on(Names.PAID, this.thank.bind(this))
        bus.subscribe('order:shipped', (order) => {})
        bus.on('save', this.thank)
        button.addEventListener('click', this.thank)
      }
      thank() {}
    }
    # file: send.js
    import { Names, SHIPPED } from './names'
    bus.emit('order:paid', 1)  =>> event Mailer.thank
    bus.emit(Names.PAID)  =>> event Mailer.thank
    window.$events.publish(SHIPPED)  =>> event on order:shipped
    editor.emit('save')  =>> event Mailer.thank?
    button.trigger('click')
    log('order:paid')
    # file: listen.test.js
    bus.on('order:paid', spy)
    function spy() {}
    """
    )


def test_a_socket_leads_to_its_other_side():
    check_links(
        """
    # file: server/chat.js
    function relay() {
      io.emit('typing')  =>> rpc show
    }
    socket.on('typing', relay)
    # file: web/chat.js
    function show() {}
    socket.on('typing', show)
    socket.emit('typing')  =>> rpc relay
    """
    )


def test_types_as_messages():
    check_links(
        """
    # file: Pay.cs
    record PayCommand(int Id);
    class PayHandler { public Task Handle(PayCommand command, CancellationToken token) { return null; } }
    class Checkout {
        void Run(PayCommand given) {
            var command = new PayCommand(1);
            mediator.Send(command);  =>> event PayHandler.Handle
            mediator.Send(given);  =>> event PayHandler.Handle
            list.Remove(command);
        }
    }
    # file: Stock.java
    class Sold {}
    class Stock {
        @EventListener void lower(Sold sold) {}
        void sell() { publisher.publishEvent(new Sold()); }  =>> event Stock.lower
    }
    # file: app/Resize.php
    <?php
    class ResizeJob { public function handle() {} }
    dispatch(new ResizeJob(1));  =>> job ResizeJob.handle
    ResizeJob::dispatch(1);  =>> job ResizeJob.handle
    # file: work.go
    package work
    type SortArgs struct{}
    type Sorter struct{}
    func (s *Sorter) Work(ctx context.Context, job *river.Job[SortArgs]) error { return nil }
    func add(ctx context.Context) { queue.Insert(ctx, SortArgs{}, nil) }  =>> job Sorter.Work
    """
    )


def test_signals_are_told_apart_by_their_definitions():
    check_links(
        """
    # file: ui.py
    class Player:
        finished = Signal()
        def stop(self):
            self.finished.emit()  =>> event Window.play_next
    class Loader:
        finished = Signal()
        def stop(self):
            self.finished.emit()
    class Window:
        def __init__(self, player: Player):
            player.finished.connect(self.play_next)
        def play_next(self): ...
    # file: signals.py
    order_paid = Signal()
    @receiver(order_paid)
    def thank(sender): ...
    def pay():
        order_paid.send(sender=None)  =>> event thank
    # file: Model.kt
    class Model {
        private val _saved = MutableSharedFlow<Unit>()
        val saved = _saved.asSharedFlow()
        fun save() { _saved.tryEmit(Unit) }  =>> event on saved
    }
    fun show(model: Model) {
        model.saved.collect {
            println(it)
        }
    }
    """
    )


def test_jobs():
    check_links(
        """
    # file: shop/tasks.py
    @shared_task
    def resize(id): ...
    # file: shop/views.py
    from .tasks import resize
    def upload(background):
        resize.delay(1)  =>> job resize
        background.add_task(resize, 1)  =>> job resize
        app.send_task("shop.tasks.resize")  =>> job resize
    # file: mail.rb
    class WelcomeMailer
      def greet; end
    end
    def join
      WelcomeMailer.with(user: 1).greet.deliver_later  =>> job WelcomeMailer.greet
    end
    # file: mails.ts
    export const MAILS = 'mail-jobs'
    export const mailQueue = new Queue(MAILS)
    # file: mailer.ts
    import { MAILS, mailQueue } from './mails'
    new Worker(MAILS, async (job) => {})
    # file: signup.ts
    import { mailQueue } from './mails'
    mailQueue.add('welcome', {})  =>> job on MAILS
    # file: queue.ts
    async function transcode(job) {}
    const videos = new Queue('video-jobs')
    new Worker('video-jobs', transcode)
    export function upload() { videos.add('first', {}) }  =>> job transcode
    """
    )


def test_the_type_of_an_action_leads_to_its_case():
    check_links(
        """
    # file: cart.ts
    function reduce(state, action) {
      switch (action.type) {
        case 'ADD_ITEM': return state
      }
    }
    function add() { dispatch({ type: 'ADD_ITEM', id: 1 }) }  =>> event reduce
    type Action = { type: 'ADD_ITEM' }
    """
    )


def test_graphql():
    check_links(
        """
    # file: server/resolvers.ts
    function addBook() {}
    export const resolvers = { Query: { books() {} }, Mutation: { addBook } }
    # file: web/add.graphql
    mutation NewBook($title: String!) {
      made: addBook(title: $title) { id books }  =>> rpc addBook
    }
    # file: web/page.ts
    const ALL = gql`query { books { id } }`  =>> rpc resolvers.books
    function page() {
      useQuery(ALL)  =>> rpc resolvers.books
      useNewBookMutation()  =>> rpc addBook
    }
    """
    )


def test_grpc_tauri_and_electron():
    check_links(
        """
    # file: shop.proto
    service Shop { rpc PlaceOrder(Order) returns (Receipt); }
    # file: server.py
    import grpc
    class Shop(shop_pb2_grpc.ShopServicer):
        def PlaceOrder(self, request, context): ...
    # file: client.go
    package main
    import "google.golang.org/grpc"
    func buy() { client.PlaceOrder(ctx, order) }  =>> rpc server.py:Shop.PlaceOrder
    # file: src-tauri/main.rs
    #[tauri::command]
    fn greet() {}
    # file: main/files.js
    function pick() {}
    ipcMain.handle('dialog:open', pick)
    # file: web/app.js
    invoke('greet')  =>> rpc greet
    ipcRenderer.invoke('dialog:open')  =>> rpc pick
    """
    )


def test_trpc():
    project = InlineProject(
        """
    # file: server/posts.ts
    export const postRouter = router({
      list: publicProcedure.input(z.string()).query(() => []),
    })
    # file: server/users.ts
    export const userRouter = router({
      list: publicProcedure.query(() => []),
    })
    # file: web/page.ts
    trpc.post.list.useQuery()
    """
    )
    (link,) = [edge for edge in project.graph.edges("web/page.ts") if edge.link]
    assert (link.target.path, link.target.line, link.certain) == ("server/posts.ts", 2, True)
    assert link in project.graph.callers(link.target)


def test_a_queue_object_leads_to_the_worker_that_is_made_for_it():
    check_links(
        """
    # file: queues.ts
    export const VideoQueue = createQueue('video_queue')
    # file: worker.ts
    import { VideoQueue } from './queues'
    function convert() {}
    client.createRunner(VideoQueue, { run: traced('video', convert) })
    # file: upload.ts
    import { VideoQueue } from './queues'
    VideoQueue.enqueue({ id: 1 })  =>> job convert
    """
    )


def test_a_copy_of_an_event_in_another_service_is_a_possible_match():
    check_links(
        """
    # file: Orders/Paid.cs
    namespace Orders;
    record PaidEvent();
    class Pay { void Run() { bus.PublishAsync(new PaidEvent()); } }  =>> event Ship.Handle?
    # file: Shipping/Paid.cs
    namespace Shipping;
    record PaidEvent();
    class Ship { public void Handle(PaidEvent paid) {} }
    """
    )


def test_a_hook_of_wordpress_names_its_function_by_a_string():
    check_links(
        """
    # file: plugin.php
    <?php
    function on_paid() {}
    add_action('order_paid', 'on_paid');
    do_action('order_paid');  =>> event on_paid
    """
    )


def test_a_plain_word_is_certain_on_a_broker():
    check_links(
        """
    # file: Orders.java
    class Orders {
        @KafkaListener(topics = "orders") void take(String order) {}
        @RabbitListener(queues = "mail.send") void mail(String mail) {}
        void send() {
            kafkaTemplate.send("orders", order);  =>> event Orders.take
            response.send("orders");  =>> event Orders.take?
            rabbitTemplate.convertAndSend("shop", "mail.send", mail);  =>> event Orders.mail
        }
    }
    """
    )


def test_signatures_and_schedules_of_celery():
    check_links(
        """
    # file: shop/tasks.py
    @shared_task
    def mail(): ...
    chain(mail.si(1))  =>> job mail
    SCHEDULE = {"daily": {"task": "site.shop.tasks.mail"}}  =>> job mail
    """
    )


def test_a_caller_of_trpc_on_the_server():
    check_links(
        """
    # file: post.ts
    export const postRouter = router({ create: authed.input(z).mutation(() => {}) })
    # file: page.ts
    import { api } from './trpc/server'
    api.post.create({})  =>> rpc postRouter.create
    api.user.create({})
    """
    )


def test_a_test_may_reach_only_one_of_several_listeners():
    check_links(
        """
    # file: members.js
    function mergeMembers() {}
    bus.on('open-merge', mergeMembers)
    # file: products.js
    function mergeProducts() {}
    bus.on('open-merge', mergeProducts)
    bus.emit('open-merge')  =>> event mergeMembers, event mergeProducts
    # file: members.test.js
    bus.emit('open-merge')  =>> event mergeMembers?, event mergeProducts?
    """
    )


def test_a_record_names_its_job():
    check_links(
        """
    # file: worker.ts
    export const RESIZE = 'shrink'
    export class Worker {
      @Process({ concurrency: 2, name: RESIZE })
      resize(job) {}
    }
    # file: upload.ts
    import { RESIZE } from './worker'
    images.addJobToQueue({ data: { id: 1 }, name: RESIZE })  =>> job Worker.resize
    users.add({ name: 'shrink' })
    """
    )
